#include <duktape.h>
#include <stdio.h>

static const char *scripts[] = {
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(16)",
    "var a = []; for (var i = 0; i < 200; i++) a.push((i * 7919) % 211); a.sort(function (x, y) { return x - y; })"
    ".filter(function (x) { return x % 3; }).map(Math.sqrt).reduce(function (s, x) { return s + x; }).toFixed(6)",
    "JSON.stringify(JSON.parse('{\"a\": [1, 2.5e3, null], \"b\": {\"c\": \"\\\\u00e9\"}}'), null, 2)",
    "'The quick brown fox'.replace(/(\\w+) (\\w+)/g, '$2, $1').toUpperCase().split(/\\s+/).reverse().join('|')",
    "function Point(x) { this.x = x; } Object.defineProperty(Point.prototype, 'twice', { get: function () { return 2 * this.x; } });"
    "var keys = []; for (var k in new Point(4)) keys.push(k); keys + new Point(21).twice",
    "var log = []; try { null.x; } catch (e) { log.push(e.name); } finally { log.push('done'); }"
    "switch (log.length) { case 2: log.push(typeof log); default: log.push(parseInt('ff', 16)); } log.join()",
    "new Date(Date.UTC(2020, 1, 29, 12)).toISOString() + encodeURIComponent('a b&c') + (255).toString(2)",
    "var bytes = new Uint8Array([1, 2, 3, 250]); Duktape.enc('base64', bytes) + new DataView(bytes.buffer).getUint16(2)",
};

int main(void) {
  duk_context *context = duk_create_heap_default();
  for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
    if (duk_peval_string(context, scripts[i]) != 0)
      return 1;
    puts(duk_safe_to_string(context, -1));
    duk_pop(context);
  }
  duk_gc(context, 0);
  duk_destroy_heap(context);
}
