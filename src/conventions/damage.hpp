#pragma once

#include <string_view>

// The marks that other programs leave on values that passed through them.
namespace recsys {

// As a program prints a whole floating-point number: 17850.0, but not 007.0.
bool is_whole_float(std::string_view text);

// As a spreadsheet prints a long number: 1.23457E+11.
bool looks_rounded(std::string_view text);

// Whether databases, data frames or spreadsheets write `text` for a missing value. That is a reason to ask, not to
// guess.
bool looks_missing(std::string_view text);

}  // namespace recsys
