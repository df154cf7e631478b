#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace recsys {

template <class Signature>
class FunctionRef;

/// A callable parameter that neither owns nor allocates, as C++26's `std::function_ref`.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Callable>
    requires std::is_invocable_r_v<Result, const Callable&, Args...>
  FunctionRef(const Callable& callable)
      : target_(std::addressof(callable)), call_([](const void* target, Args... args) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(target_, std::forward<Args>(args)...); }

 private:
  const void* target_;
  Result (*call_)(const void*, Args...);
};

}  // namespace recsys
