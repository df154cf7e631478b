#pragma once

// The first include of every file of kernels: it sets the targets that Highway compiles them for.

#define HWY_WANT_AVX3_DL
#if __has_include( \
    <hwy/timer.h>)  // Highway 1.0.5 and later have further AVX-512 targets, which add nothing that we use.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR)
#else
#define HWY_DISABLED_TARGETS HWY_SSSE3
#endif

#include <hwy/targets.h>

namespace recsys::compute {

/// Our own choice of target. Highway's global one is shared with any other user of Highway in the host.
hwy::ChosenTarget& chosen_target();

}  // namespace recsys::compute

/// The version of a kernel, exported with HWY_EXPORT, for the path in use.
#define RECSYS_DISPATCH(kernel) (*HWY_DISPATCH_TABLE(kernel)[::recsys::compute::chosen_target().GetIndex()])
