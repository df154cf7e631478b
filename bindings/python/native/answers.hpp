// Answers in the two forms that Python gets: as objects, and as one table.
#pragma once

#include <recsys_c.h>

#include "arrow.hpp"
#include "python.hpp"

namespace recsys::python {

/// Makes a recsys.Answer.
Ref to_answer(const recsys_answer& answer);

/// A stream of one batch, with a row for each item of each answer. It has its own copy of them. It needs no GIL.
ArrowArrayStream to_table(const recsys_result& result);

}  // namespace recsys::python
