AC_INIT([text], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
LT_INIT
AC_CONFIG_COMMANDS([greeting], [echo '#define GREETING "text"' >greeting.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
