! Heat spreads along a rod whose ends are held at fixed temperatures.
module rod
  implicit none
contains
  subroutine relax(t, steps)
    real(8), intent(inout) :: t(:)
    integer, intent(in) :: steps
    real(8) :: next(size(t))
    integer :: step, i
    do step = 1, steps
      next = t
      do i = 2, size(t) - 1
        next(i) = t(i) + 0.25d0 * (t(i - 1) - 2 * t(i) + t(i + 1))
      end do
      t = next
    end do
  end subroutine
end module

program heat
  use rod
  implicit none
  real(8) :: t(64)
  t = 20
  t(1) = 100
  call relax(t, 2000)
  print '(8f9.3)', t(1:64:8)
end program
