#pragma once

#include <cstdlib>

namespace recsys::test {

/// Each test has a short form, for every change, and a long one, which scripts/torture asks for.
inline bool is_long_form() { return std::getenv("RECSYS_LONG_FORM") != nullptr; }

}  // namespace recsys::test
