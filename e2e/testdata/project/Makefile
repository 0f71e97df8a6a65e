CFLAGS = -O2 -Wall -Werror -Iinclude -I. -ffunction-sections -MD $(MORE)
LIBRARY = lib/words.o lib/sums.o lib/spare.o vendor/words.o

app: src/main.o libtext.a
	echo src/main.o -L. -ltext >link.rsp
	$(CC) $(CFLAGS) @link.rsp -Wl,--gc-sections,-Map,app.map -o $@
	rm link.rsp

libtext.a: $(LIBRARY)
	rm -f $@
	$(AR) qcs $@ $^

src/main.o: greeting.h

greeting.h:
	echo '#define GREETING "text"' >$@

clean:
	rm -f app app.map *.a greeting.h */*.o */*.d
