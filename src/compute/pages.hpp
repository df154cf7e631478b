#pragma once

#include <memory_resource>

namespace recsys::compute {

/// For an arena that is read at random: its large blocks ask for huge pages, as those of `Memory` do.
std::pmr::memory_resource* huge_pages();

}  // namespace recsys::compute
