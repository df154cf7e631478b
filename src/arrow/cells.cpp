#include "arrow/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "conventions/damage.hpp"
#include "conventions/dates.hpp"
#include "conventions/text.hpp"

namespace recsys::arrow {
namespace {

/// A float32 is read as it prints, so that its 4.1 is the 4.1 of a file, a filter or a rating scale.
double widened(Float number) {
  if (number.precision != 24 || number.value * 2 == std::trunc(number.value * 2)) return number.value;
  std::array<char, 32> text;
  const char* const end = std::to_chars(text.begin(), text.end(), static_cast<float>(number.value)).ptr;
  std::from_chars(text.begin(), end, number.value);
  return number.value;
}

template <class Integer>
void append_digits(Integer number, std::string& out) {
  std::array<char, 20> text;
  out.append(text.data(), std::to_chars(text.begin(), text.end(), number).ptr - text.data());
}

[[noreturn]] void refuse_fraction(double number) {
  fail(RECSYS_INVALID_DATA, "", "{} is not a whole number; if it is an id, cast the column to strings", number);
}

int64_t whole_id(Float number) {
  if (!std::isfinite(number.value) || number.value != std::trunc(number.value)) refuse_fraction(widened(number));
  if (std::abs(number.value) >= static_cast<double>(int64_t{1} << number.precision)) {
    fail(RECSYS_INVALID_DATA, "",
         "{:.0f} is too long for this type, which may have rounded it to another id; load the ids as strings or as "
         "integers that can be null",
         number.value);
  }
  return static_cast<int64_t>(number.value);
}

}  // namespace

void refuse_type(std::string_view wanted) {
  fail(RECSYS_INVALID_DATA, "",
       R"(this type does not suit; cast the column to {}, or name another or null in "columns")", wanted);
}

std::optional<double> as_number(const Value& cell) {
  if (const auto* number = std::get_if<Float>(&cell)) return widened(*number);
  if (const auto* number = std::get_if<int64_t>(&cell)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<uint64_t>(&cell)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<Decimal>(&cell)) return number->to_double();
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag ? 1 : 0;
  if (const auto* duration = std::get_if<Duration>(&cell)) return duration->seconds();
  return {};
}

double number_in(const Value& cell) {
  if (const auto number = as_number(cell)) return *number;
  if (!std::holds_alternative<Missing>(cell)) refuse_type("numbers");
  return NAN;
}

std::string_view text_in(const Value& cell, std::string_view key, std::string_view wanted) {
  if (std::holds_alternative<Missing>(cell)) return {};
  const auto* const text = std::get_if<std::string_view>(&cell);
  if (text == nullptr) refuse_type(wanted);
  // The engine checks the rest, but is only ever given C strings.
  if (text->size() > RECSYS_MAX_TEXT_BYTES) check_text(*text, key, RECSYS_INVALID_DATA);
  if (text->find('\0') != std::string_view::npos) fail(RECSYS_INVALID_DATA, key, "{} holds a NUL character", key);
  return *text;
}

void IdColumn::append(const Value& cell, std::string& out) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) {
    // The engine checks each id once, when it is new. Only what is too long to copy cannot wait for that.
    if (text->size() > RECSYS_MAX_ID_BYTES) check_id(*text, name_of(field_), RECSYS_INVALID_DATA);
    out += is_exact_ ? *text : undamaged(*text);
  } else if (const auto* integer = std::get_if<int64_t>(&cell)) {
    append_digits(*integer, out);
  } else if (const auto* natural = std::get_if<uint64_t>(&cell)) {
    append_digits(*natural, out);
  } else if (const auto* number = std::get_if<Float>(&cell)) {
    append_digits(whole_id(*number), out);
  } else if (const auto* decimal = std::get_if<Decimal>(&cell)) {
    if (!decimal->append_whole(out)) refuse_fraction(decimal->to_double());
  } else if (!std::holds_alternative<Missing>(cell)) {
    refuse_type("strings or integers");
  }
}

std::string_view IdColumn::undamaged(std::string_view id) {
  const auto refuse = [&](std::string_view doubt) {
    check_id(id, name_of(field_), RECSYS_INVALID_DATA);
    fail(RECSYS_INVALID_DATA, "", R"({} {}, or pass "exact_ids": true to take ids as they are written)", cite(id),
         doubt);
  };
  if (field_ != Field::kItem && looks_missing(id)) refuse("could be an id or a missing value; make it null");
  if (looks_rounded(id)) refuse("looks like a long id that was rounded as a number; load the ids as strings");
  if (!has_whole_floats_) has_whole_floats_ = is_whole_float(id);
  if (!*has_whole_floats_) return id;
  if (!is_whole_float(id)) refuse("follows ids that were written as numbers that end in .0; write them all alike");
  return id.substr(0, id.size() - 2);
}

double TimeColumn::read(const Value& cell) {
  if (const auto* moment = std::get_if<Moment>(&cell)) return moment->since_1970.seconds();
  if (std::holds_alternative<Missing>(cell)) return NAN;
  if (const auto* text = std::get_if<std::string_view>(&cell)) return from_text(trim(*text));
  const auto count = as_number(cell);
  if (!count || std::holds_alternative<bool>(cell) || std::holds_alternative<Duration>(cell)) refuse_type("timestamps");
  return from_count(*count);
}

double TimeColumn::from_count(double count) {
  const double size = std::abs(count);
  if (size == 0 || std::isinf(size)) return count;
  const TimeUnit& unit = unit_for(size);
  if (unit_ != nullptr && unit_ != &unit) {
    fail(RECSYS_INVALID_DATA, "", "{} looks like {}, but the earlier {} like {}; convert the column to timestamps",
         count, unit.name, largest_, unit_->name);
  }
  unit_ = &unit;
  smallest_ = std::min(smallest_, size);
  largest_ = std::max(largest_, size);
  return count / unit.per_second;
}

double TimeColumn::from_text(std::string_view text) {
  if (text.empty()) return NAN;
  if (text == last_date_) return last_seconds_;
  check_id(text, "time", RECSYS_INVALID_DATA);
  const auto seconds = parse_date(last_date_ = text, std::nullopt);
  if (!seconds) {
    fail(RECSYS_INVALID_DATA, "",
         "{} is not a date that starts with its year or names its month; convert the column to timestamps", cite(text));
  }
  return last_seconds_ = *seconds;
}

std::optional<std::string_view> TimeColumn::finish() const {
  if (unit_ == nullptr) return {};
  if (const auto form = date_lookalike(smallest_, largest_)) {
    fail(RECSYS_INVALID_DATA, "", "{} could be a date ({}) or {} since 1970; convert the column to timestamps",
         largest_, *form, unit_->name);
  }
  return unit_->name;
}

}  // namespace recsys::arrow
