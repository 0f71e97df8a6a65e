#include "../harness.h"
#include <doctest/doctest.h>

#include <stdexcept>
#include <string>

TEST_CASE("numbers") {
  for (int i = -411 * variant; i < 300; i++) {
    CAPTURE(i);
    CHECK(i % 97 != 50);
    CHECK(i / 10.0 == doctest::Approx(i * 0.1));
  }
}

TEST_CASE("checks that pass") {
  doctest::String word = "a word that is too long to be kept inline";
  EACH_ROUND for (int i = 0; i < 1000; i++) {
    CHECK(i < 1000);
    CHECK(i / 10.0 == doctest::Approx(i * 0.1));
    CHECK(word + "s" != word);
  }
}

TEST_SUITE("text") {
  TEST_CASE("subcases" * doctest::may_fail()) {
    doctest::String text = "a text that is too long to be kept inline";
    SUBCASE("append") { CHECK(text + " and more" == "something else"); }
    SUBCASE("compare") { REQUIRE(text < doctest::String("b")); }
    MESSAGE("after ", 2, " subcases");
  }
}

TEST_CASE("exceptions") {
  CHECK_THROWS_AS(throw std::range_error("far"), std::range_error);
  CHECK_THROWS_WITH(throw std::logic_error("<this>"), "that");
  throw std::runtime_error("uncaught");
}

int main() {
  for (const char *argument : {"--reporters=console", "--reporters=xml", "--list-test-cases", "--test-case=num*", "--order-by=name"}) {
    const char *arguments[] = {"tests", argument};
    doctest::Context(2, arguments).run();
  }
}
