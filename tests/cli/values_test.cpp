#include <doctest/doctest.h>

#include <array>
#include <ctime>
#include <random>

#include "cli/files/number_column.hpp"
#include "cli/terminal/printable.hpp"
#include "conventions/dates.hpp"

namespace recsys::cli {

TEST_CASE("numbers are read in either notation") {
  CHECK(parse_number("42", Decimal::kPoint) == 42);
  CHECK(parse_number(" -4.5 ", Decimal::kPoint) == -4.5);
  CHECK(parse_number("+1.5e3", Decimal::kPoint) == 1500);
  CHECK(parse_number("1,234,567.5", Decimal::kPoint) == 1234567.5);
  CHECK(parse_number("-1.234,5", Decimal::kComma) == -1234.5);
  CHECK(parse_number("1\u00a0234,5", Decimal::kComma) == 1234.5);
  CHECK(parse_number(",5", Decimal::kComma) == 0.5);
}

TEST_CASE("what only resembles a number is none") {
  for (const char* text :
       {"", "-", ".", "nan", "inf", "1e999", "0x10", "4,5", "0,123", "1234,567", "1,23,456", "1.2.3", "+-1", "12 kg"}) {
    CHECK_MESSAGE(!parse_number(text, Decimal::kPoint), std::string(text));
  }
  CHECK(!parse_number("4.5", Decimal::kComma));
}

TEST_CASE("dates that the C library prints are read back") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases at every run
  std::uniform_int_distribution<std::time_t> moments(-2'000'000'000, 4'000'000'000);
  for (int round = 0; round < 500; ++round) {
    const std::time_t moment = moments(random);
    for (const char* pattern :
         {"%FT%TZ", "%F %T", "%Y/%m/%d %T UTC", "%d %b %Y %T", "%B %d, %Y %I:%M:%S %p", "%d.%m.%Y, %T"}) {
      std::array<char, 64> text{};
      std::strftime(text.data(), text.size(), pattern, std::gmtime(&moment));
      REQUIRE_MESSAGE(parse_date(text.data(), DayOrder::kDayFirst) == moment, std::string(text.data()));
    }
  }
}

TEST_CASE("offsets and fractions of a second count") {
  CHECK(parse_date("1970-01-01T05:30:00+05:30", DayOrder::kDayFirst) == 0);
  CHECK(parse_date("1970-01-01 00:00:01.25 -0100", DayOrder::kDayFirst) == 3601.25);
  CHECK(parse_date("1970-01-01 01:00+01", DayOrder::kDayFirst) == 0);
  CHECK(parse_date("02/01/1970", DayOrder::kDayFirst) == 86400);
  CHECK(parse_date("02/01/1970", DayOrder::kMonthFirst) == 31 * 86400);
}

TEST_CASE("what only resembles a date is none") {
  for (const char* text : {"2011-02-29", "2011-13-01", "03/04/11", "2011-03-04 25:00", "2011-03-04 10:20 CET",
                           "10:20:30", "2011-03-04x"}) {
    CHECK_MESSAGE(!parse_date(text, DayOrder::kDayFirst), std::string(text));
  }
}

TEST_CASE("printable text holds nothing that a terminal obeys") {
  CHECK(printable("Zoë 茶") == "Zoë 茶");
  CHECK(printable("a\x1b[2J\n\x7f\xc2\x9b") == R"(a\u001b[2J\u000a\u007f\u009b)");
  CHECK(printable("\x9b") == "\ufffd");
  CHECK(printable("\xe2\x82") == "\ufffd");
}

}  // namespace recsys::cli
