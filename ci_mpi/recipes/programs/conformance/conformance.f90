! The Fortran bindings' own work: handles, logicals, strings, statuses, indices and callbacks.
! A line that starts with "!" and a list of bindings is for those alone. Usage: as main.c.
module harness
  !use-mpi, use mpi
  !use-mpi-f08, use mpi_f08
  implicit none
  !mpif.h, include 'mpif.h'
  integer :: rank, ranks, next, previous, error
  character(len=4096) :: journal
  character(len=40) :: current
contains
  subroutine say(event, text)
    character(len=*), intent(in) :: event, text
    open (17, file=trim(journal), position='append')
    write (17, '(6a)') 'ci-mpi conformance: ', event, ' ', trim(current), ' ', trim(text)
    close (17)
  end subroutine

  subroutine equal(what, got, expected)
    character(len=*), intent(in) :: what
    integer, intent(in) :: got, expected
    character(len=200) :: text
    if (got == expected .and. error == MPI_SUCCESS) return
    write (text, '(2a,i0,a,i0,a,i0,a,i0)') what, ' on rank ', rank, ' is ', got, ', expected ', expected, '; ierror is ', error
    call say('wrong', text)
    call MPI_Abort(MPI_COMM_WORLD, 1, error)
  end subroutine

  subroutine holds(what, truth)
    character(len=*), intent(in) :: what
    logical, intent(in) :: truth
    call equal(what, merge(1, 0, truth), 1)
  end subroutine

  subroutine point_to_point()
    !mpif.h,use-mpi, integer :: requests(2), status(MPI_STATUS_SIZE)
    !use-mpi-f08, type(MPI_Request) :: requests(2)
    !use-mpi-f08, type(MPI_Status) :: status
    integer, volatile :: mine(5), theirs(6)
    integer :: which, count
    mine = rank + (/ 10, 20, 30, 40, 50 /)
    theirs = -1
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(theirs, 6, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2), error)
    call MPI_Ssend(mine, 5, MPI_INTEGER, next, 9, MPI_COMM_WORLD, error)
    call MPI_Waitany(2, requests, which, status, error)
    call equal('the index from MPI_Waitany', which, 2)
    call holds('a finished request being null', requests(2) == MPI_REQUEST_NULL)
    !mpif.h,use-mpi, call equal('MPI_SOURCE and MPI_TAG', 100 * status(MPI_SOURCE) + status(MPI_TAG), 100 * previous + 9)
    !use-mpi-f08, call equal('MPI_SOURCE and MPI_TAG', 100 * status%MPI_SOURCE + status%MPI_TAG, 100 * previous + 9)
    call MPI_Get_count(status, MPI_INTEGER, count, error)
    call equal('MPI_Get_count', count, 5)
    call equal('the data from MPI_Irecv', theirs(5) + theirs(6), previous + 49)
    call MPI_Sendrecv_replace(mine, 5, MPI_INTEGER, next, 1, previous, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call equal('the data from MPI_Sendrecv_replace', mine(1), previous + 10)
  end subroutine

  ! Each call gets one type of buffer only, since mpif.h has no interfaces and gfortran checks.
  subroutine collectives()
    integer :: mine(2), every(2 * ranks), total(2), r
    double precision :: real_mine(1), real_scan(1)
    logical :: truth(1), any_true(1)
    mine = (/ 7 - rank, rank /)
    call MPI_Allreduce(mine, total, 1, MPI_2INTEGER, MPI_MINLOC, MPI_COMM_WORLD, error)
    call equal('MPI_Allreduce with MPI_MINLOC', total(2), ranks - 1)
    call MPI_Allgather(mine, 2, MPI_INTEGER, every, 2, MPI_INTEGER, MPI_COMM_WORLD, error)
    do r = 0, ranks - 1
      call equal('the data from MPI_Allgather', every(2 * r + 1), 7 - r)
    end do
    call MPI_Bcast(mine, 2, MPI_INTEGER, 1, MPI_COMM_WORLD, error)
    call equal('the data from MPI_Bcast', mine(1), 6)
    real_mine = 0.5d0
    call MPI_Scan(real_mine, real_scan, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    call equal('twice the result of MPI_Scan', nint(2 * real_scan(1)), rank + 1)
    truth = rank == 1
    call MPI_Reduce(truth, any_true, 1, MPI_LOGICAL, MPI_LOR, 0, MPI_COMM_WORLD, error)
    if (rank == 0) call holds('MPI_Reduce with MPI_LOR', any_true(1))
    total = rank + 1
    call MPI_Exscan(MPI_IN_PLACE, total, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (rank > 0) call equal('MPI_Exscan in place', total(2), rank * (rank + 1) / 2)
  end subroutine

  subroutine handles()
    !mpif.h,use-mpi, integer :: ring, strided, info
    !use-mpi-f08, type(MPI_Comm) :: ring
    !use-mpi-f08, type(MPI_Datatype) :: strided
    !use-mpi-f08, type(MPI_Info) :: info
    integer(kind=MPI_ADDRESS_KIND) :: lower, extent, attribute
    integer :: below, above, length, shape(1), place(1)
    logical :: periods(1), found
    character(len=MPI_MAX_OBJECT_NAME) :: name
    shape = ranks
    periods = .true.
    call MPI_Cart_create(MPI_COMM_WORLD, 1, shape, periods, .false., ring, error)
    call MPI_Cart_shift(ring, 0, 1, below, above, error)
    call equal('the ranks from MPI_Cart_shift', 10 * below + above, 10 * previous + next)
    periods = .false.
    call MPI_Cart_get(ring, 1, shape, periods, place, error)
    call holds('the result of MPI_Cart_get', periods(1) .and. place(1) == rank)
    call MPI_Comm_set_name(ring, 'a ring   ', error)
    name = repeat('x', len(name))
    call MPI_Comm_get_name(ring, name, length, error)
    call holds('the name from MPI_Comm_get_name', name == 'a ring' .and. length == 6)
    call MPI_Comm_free(ring, error)
    call holds('a freed communicator being null', ring == MPI_COMM_NULL)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, attribute, found, error)
    call holds('MPI_TAG_UB being a value', found .and. attribute >= 32767 .and. attribute <= huge(1))
    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, strided, error)
    call MPI_Type_get_extent(strided, lower, extent, error)
    call MPI_Type_size(MPI_INTEGER, length, error)
    call equal('the extent of MPI_Type_vector', int(extent), 5 * length)
    call MPI_Type_free(strided, error)
    call MPI_Info_create(info, error)
    call MPI_Info_set(info, ' key ', ' text ', error)
    call MPI_Info_get(info, 'key', 20, name, found, error)
    call holds('the value from MPI_Info_get', found .and. name(1:20) == 'text')
    call MPI_Info_free(info, error)
  end subroutine

  subroutine one_sided()
    !mpif.h,use-mpi, integer :: window
    !use-mpi-f08, type(MPI_Win) :: window
    integer, volatile :: memory(4), mine(1)
    integer :: unit
    memory = 0
    mine = rank + 1
    call MPI_Type_size(MPI_INTEGER, unit, error)
    call MPI_Win_create(memory, int(4 * unit, MPI_ADDRESS_KIND), unit, MPI_INFO_NULL, MPI_COMM_WORLD, window, error)
    call MPI_Win_fence(0, window, error)
    call MPI_Put(mine, 1, MPI_INTEGER, next, 2_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window, error)
    call MPI_Win_fence(0, window, error)
    call equal('the data from MPI_Put', memory(3), previous + 1)
    call MPI_Win_free(window, error)
  end subroutine
end module

program conformance
  use harness
  implicit none
  integer :: argument
  call get_command_argument(1, journal)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  do argument = 3, command_argument_count()
    call get_command_argument(argument, current)
    if (rank == 0) call say('begin', '')
    call MPI_Barrier(MPI_COMM_WORLD, error)
    select case (current)
    case ('fortran_point_to_point'); call point_to_point()
    case ('fortran_collectives'); call collectives()
    case ('fortran_handles'); call handles()
    case ('fortran_one_sided'); call one_sided()
    end select
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (rank == 0) call say('end', '0')
  end do
  current = 'MPI_Finalize'
  if (rank == 0) call say('begin', '')
  call MPI_Finalize(error)
  if (rank == 0) call say('end', '0')
end program
