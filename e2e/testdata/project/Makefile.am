AM_CPPFLAGS = -I$(srcdir)/include
lib_LTLIBRARIES = libtext.la
libtext_la_SOURCES = lib/words.c lib/sums.c
bin_PROGRAMS = app
app_SOURCES = src/main.c vendor/words.c
app_LDADD = libtext.la
