// recsys for C++17: lifetimes, errors and conversion over the C ABI. recsys_c.h is the reference for what each call
// does, and for the JSON that options and reports are made of.
#ifndef RECSYS_HPP
#define RECSYS_HPP

#include <recsys_c.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace recsys {

/// The version of the loaded library.
inline std::string_view version() noexcept { return recsys_version(); }

// ---- Errors --------------------------------------------------------------------------------------------------------

/// An open set: a newer library may give other values.
enum class Status : recsys_status {
  invalid_argument = RECSYS_INVALID_ARGUMENT,
  invalid_data = RECSYS_INVALID_DATA,
  too_large = RECSYS_TOO_LARGE,
  not_found = RECSYS_NOT_FOUND,
  unsuitable_data = RECSYS_UNSUITABLE_DATA,
  cancelled = RECSYS_CANCELLED,
  out_of_memory = RECSYS_OUT_OF_MEMORY,
  io = RECSYS_IO,
  busy = RECSYS_BUSY,
  read_only = RECSYS_READ_ONLY,
  foreign_file = RECSYS_FOREIGN_FILE,
  corrupt = RECSYS_CORRUPT,
  diverged = RECSYS_DIVERGED,
  internal = RECSYS_INTERNAL,
  not_applied = RECSYS_NOT_APPLIED,
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message, const std::string& key, std::int64_t row = -1)
      : std::runtime_error(message), status_(status), key_(key), row_(row) {}

  Status status() const noexcept { return status_; }
  /// The field, JSON key or file at fault; empty if there is none.
  std::string_view key() const noexcept { return key_.what(); }
  /// The index of the element at fault in the list that the call was given; -1 if there is none.
  std::int64_t row() const noexcept { return row_; }

 private:
  Status status_;
  std::runtime_error key_;  // For its string, whose copy cannot throw.
  std::int64_t row_;
};

namespace detail {

[[noreturn]] inline void raise(const Error& error) {
#ifdef __cpp_exceptions
  throw error;
#else
  std::fprintf(stderr, "recsys: %s\n", error.what());
  std::abort();
#endif
}

}  // namespace detail

/// What a call that can fail returns: a value or an Error. Taking the value of a failure, in any way, throws its Error.
/// Where exceptions are turned off, it prints the Error and aborts, so test first.
template <class T>
class [[nodiscard]] Expected {
 public:
  Expected(T value) : state_(std::move(value)) {}
  Expected(Error error) : state_(std::move(error)) {}

  bool has_value() const noexcept { return state_.index() == 0; }
  explicit operator bool() const noexcept { return has_value(); }
  const Error& error() const { return std::get<Error>(state_); }

  T& value() & { return value_of(state_); }
  const T& value() const& { return value_of(state_); }
  /// Not a reference, so that a range-for over the value of a temporary is safe.
  T value() && { return std::move(value_of(state_)); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T operator*() && { return std::move(value()); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

 private:
  template <class State>
  static auto& value_of(State& state) {
    if (const Error* const error = std::get_if<Error>(&state)) detail::raise(*error);
    return std::get<T>(state);
  }

  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Expected<void> {
 public:
  Expected() = default;
  Expected(Error error) : error_(std::move(error)) {}

  bool has_value() const noexcept { return !error_; }
  explicit operator bool() const noexcept { return has_value(); }
  const Error& error() const { return error_.value(); }

  void value() const {
    if (error_) detail::raise(*error_);
  }

 private:
  std::optional<Error> error_;
};

// ---- What goes in --------------------------------------------------------------------------------------------------

/// Elements that lie in a row, as in std::span: a vector, an array, a pointer and a count or, for the length of one
/// call, a list in braces.
template <class T>
class Span {
 public:
  Span() = default;
  Span(T* data, std::size_t size) : data_(data), size_(size) {}
  Span(std::initializer_list<std::remove_const_t<T>> list) : Span(list.begin(), list.size()) {}
  template <class Range, class Element = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>,
            std::enable_if_t<
                std::is_convertible_v<Element (*)[], T (*)[]> && !std::is_same_v<std::decay_t<Range>, Span>, int> = 0>
  Span(Range&& range) : Span(std::data(range), std::size(range)) {}

  T* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }
  T* begin() const noexcept { return data_; }
  T* end() const noexcept { return data_ + size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Something that a user did. It needs a user or a session, and an item unless it is a search.
struct Event {
  std::optional<std::string> user{};
  std::optional<std::string> session{};
  std::optional<std::string> item{};
  std::optional<std::string> type{};     ///< By default "rate" with a rating, and "view" without.
  std::optional<std::string> text{};     ///< A review, or the words of a search.
  std::optional<std::string> context{};  ///< A flat JSON object.
  std::optional<std::string> source{};   ///< With `sequence`, a place in a queue, so that a replay counts once.
  std::uint64_t sequence = 0;
  /// Unix seconds. By default an added event happens now, and an imported one is untimed.
  std::optional<double> time{};
  std::optional<double> value{};
  std::optional<double> rating{};
  bool untimed = false;
};

/// An item or a user, with a flat JSON object that is merged into what is stored.
struct Attributes {
  std::string id;
  std::string attributes = "{}";
};

struct Request {
  std::optional<std::string> user{};
  std::optional<std::string> session{};
  std::vector<std::string> history{};  ///< Items, oldest first, taken as viewed after any stored history.
  std::vector<std::string> similar_to{};
  std::optional<std::vector<std::string>> candidates{};  ///< Rank only these. An empty list gets an empty answer.
  std::vector<std::string> exclude{};
  std::uint64_t count = 10;
  std::uint64_t offset = 0;
  std::optional<double> time{};
  std::uint64_t seed = 0;
  std::optional<std::string> context{};  ///< A flat JSON object.
  std::optional<std::string> rules{};    ///< A JSON object.
};

struct Progress {
  std::string_view stage;  ///< Valid during the callback.
  double fraction;         ///< Of this stage, from 0 to 1.
  double seconds;          ///< Since the call began.
};

enum class Flow { proceed, cancel };

/// Runs on the calling thread, and may use or close the engine. If it throws, the call is cancelled and throws that.
using OnProgress = std::function<Flow(const Progress&)>;

enum class AlsStep : std::uint64_t {
  start = RECSYS_ALS_START,
  visitors = RECSYS_ALS_VISITORS,
  items = RECSYS_ALS_ITEMS
};

/// Some rows of one side of als, as in recsys_als_block. It points into arrays of yours.
struct AlsBlock {
  AlsStep step = AlsStep::start;
  std::uint64_t number = 0;
  Span<const std::uint32_t> starts{};
  Span<const std::uint32_t> columns{};
  Span<const float> confidences{};
  Span<const float> fixed{};
  Span<float> vectors{};
  Span<float> gram{};
};

// ---- One call of the ABI -------------------------------------------------------------------------------------------

namespace detail {

template <auto Free>
struct FreeWith {
  template <class T>
  void operator()(T* handle) const noexcept {
    Free(handle);
  }
};

template <class T, auto Free>
using Handle = std::unique_ptr<T, FreeWith<Free>>;

/// Converts the arguments of a call, and then makes it, unless one of them was at fault.
class Call {
 public:
  const char* text(const std::string& string, const char* key) {
    if (string.find('\0') != std::string::npos) refuse(status_, key, " holds a NUL");
    return string.c_str();
  }

  const char* text(const std::optional<std::string>& string, const char* key) {
    return string ? text(*string, key) : nullptr;
  }

  /// Empty options, which is what `{}` makes of a string, are the defaults.
  const char* options(const std::string& json) { return json.empty() ? nullptr : text(json, "options"); }

  template <class Pointer>
  auto* handle(const Pointer& pointer, const char* key) {
    if (!pointer) refuse(Status::invalid_argument, key, " is closed");
    return pointer.get();
  }

  std::vector<const char*> ids(Span<const std::string> list, const char* key) {
    return rows(list, Status::invalid_argument, [&](const std::string& id) { return text(id, key); });
  }

  std::vector<recsys_event> events(Span<const Event> list) {
    return rows(list, Status::invalid_data, [&](const Event& event) {
      return recsys_event{text(event.user, "user"),
                          text(event.session, "session"),
                          text(event.item, "item"),
                          text(event.type, "type"),
                          text(event.text, "text"),
                          text(event.context, "context"),
                          text(event.source, "source"),
                          event.sequence,
                          event.time.value_or(0),
                          event.value.value_or(0),
                          event.rating.value_or(0),
                          (event.time ? RECSYS_EVENT_HAS_TIME : 0) | (event.value ? RECSYS_EVENT_HAS_VALUE : 0) |
                              (event.rating ? RECSYS_EVENT_HAS_RATING : 0) |
                              (event.untimed ? RECSYS_EVENT_UNTIMED : 0)};
    });
  }

  std::vector<recsys_attributes> attributes(Span<const Attributes> list) {
    return rows(list, Status::invalid_data, [&](const Attributes& row) {
      return recsys_attributes{text(row.id, "id"), text(row.attributes, "attributes")};
    });
  }

  recsys_request request(const Request& given) {
    recsys_request request{};
    request.size = sizeof request;
    request.flags = RECSYS_REQUEST_HAS_COUNT | (given.time ? RECSYS_REQUEST_HAS_TIME : 0) |
                    (given.candidates ? RECSYS_REQUEST_HAS_CANDIDATES : 0);
    request.user = text(given.user, "user");
    request.session = text(given.session, "session");
    keep(given.history, "history", request.history, request.history_count);
    keep(given.similar_to, "similar_to", request.similar_to, request.similar_to_count);
    if (given.candidates) keep(*given.candidates, "candidates", request.candidates, request.candidates_count);
    keep(given.exclude, "exclude", request.exclude, request.exclude_count);
    request.count = given.count;
    request.offset = given.offset;
    request.time = given.time.value_or(0);
    request.seed = given.seed;
    request.context = text(given.context, "context");
    request.rules = text(given.rules, "rules");
    return request;
  }

  std::vector<recsys_request> requests(Span<const Request> list) {
    return rows(list, Status::invalid_argument, [&](const Request& given) { return request(given); });
  }

  /// The callback of the ABI that leads to `listener`. Its user_data is this call.
  recsys_progress_callback relay_to(const OnProgress& listener) {
    listener_ = &listener;
    return listener ? relay : nullptr;
  }

  bool is_refused() const noexcept { return fault_.has_value(); }

  /// Adds the last argument, the error.
  template <class Function, class... Args>
  Expected<void> run(Function function, Args... args) {
    if (fault_) return *fault_;
    recsys_error* failure = nullptr;
    const recsys_status status = function(args..., &failure);
    if (status == RECSYS_OK) return {};
    const Handle<recsys_error, recsys_error_free> owned(failure);
    if (thrown_) std::rethrow_exception(thrown_);
    return Error(Status{status}, recsys_error_message(failure), recsys_error_key(failure), recsys_error_row(failure));
  }

  /// Adds the last two arguments: an output of type Out, of which a T is made, and the error.
  template <class T, class Out = T, class Function, class... Args>
  Expected<T> make(Function function, Args... args) {
    Out out{};
    if (const Expected<void> done = run(function, args..., &out); !done) return done.error();
    return T(out);
  }

  /// The same for a string that the library returns.
  template <class Function, class... Args>
  Expected<std::string> report(Function function, Args... args) {
    const auto json = make<Handle<char, recsys_string_free>, char*>(function, args...);
    if (!json) return json.error();
    return std::string(json->get());
  }

 private:
  void refuse(Status status, const char* key, const char* why) {
    if (!fault_) fault_.emplace(status, std::string(key) + why, key, row_);
  }

  template <class T, class Convert>
  std::vector<std::invoke_result_t<Convert, T&>> rows(Span<T> list, Status status, Convert convert) {
    std::vector<std::invoke_result_t<Convert, T&>> converted;
    converted.reserve(list.size());
    status_ = status;
    for (T& element : list) {
      ++row_;
      converted.push_back(convert(element));
    }
    status_ = Status::invalid_argument;
    row_ = -1;
    return converted;
  }

  void keep(const std::vector<std::string>& list, const char* key, const char* const*& array, std::uint64_t& count) {
    if (list.empty()) return;
    std::vector<const char*>& pointers = lists_.emplace_back();
    pointers.reserve(list.size());
    for (const std::string& id : list) pointers.push_back(text(id, key));
    array = pointers.data();
    count = pointers.size();
  }

  static std::int32_t RECSYS_CALL relay(const recsys_progress* progress, void* user_data) {
    Call& call = *static_cast<Call*>(user_data);
    const auto cancels = [&] {
      return (*call.listener_)({progress->stage, progress->fraction, progress->seconds}) == Flow::cancel;
    };
#ifdef __cpp_exceptions
    try {
      return cancels();
    } catch (...) {
      call.thrown_ = std::current_exception();
      if (!call.thrown_) throw;  // It is not C++ that unwinds, but a thread that is ending.
      return 1;
    }
#else
    return cancels();
#endif
  }

  std::optional<Error> fault_;
  Status status_ = Status::invalid_argument;  ///< Of a fault in what is being converted.
  std::int64_t row_ = -1;
  std::vector<std::vector<const char*>> lists_;
  const OnProgress* listener_ = nullptr;
  std::exception_ptr thrown_;
};

/// Walks what `At(source, index)` gives.
template <class Source, auto At>
class Iterator {
 public:
  using value_type = decltype(At(nullptr, 0));
  using reference = value_type;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::input_iterator_tag;
  using iterator_concept = std::forward_iterator_tag;

  Iterator() = default;
  Iterator(const Source* source, std::size_t index) : source_(source), index_(index) {}

  value_type operator*() const { return At(source_, index_); }
  Iterator& operator++() {
    ++index_;
    return *this;
  }
  Iterator operator++(int) { return {source_, index_++}; }
  bool operator==(const Iterator& other) const { return index_ == other.index_; }
  bool operator!=(const Iterator& other) const { return index_ != other.index_; }

 private:
  const Source* source_ = nullptr;
  std::size_t index_ = 0;
};

}  // namespace detail

// ---- What comes out ------------------------------------------------------------------------------------------------

/// Its strings belong to the Answer or the Answers that it came from.
struct Item {
  std::string_view item;
  double score;  ///< Higher is better; scores compare only within one source.
  std::string_view source;
  std::string_view explanation;  ///< JSON; empty unless the rules ask for it.
};

/// A range of Items, best first, that belongs to an Answer or to Answers.
class AnswerView {
  static Item at(const recsys_answer* answer, std::size_t index) {
    const void* const place = reinterpret_cast<const char*>(answer->items) + index * answer->item_size;
    const auto& item = *static_cast<const recsys_item*>(place);
    return {{item.item, item.item_length},
            item.score,
            item.source,
            item.explanation != nullptr ? item.explanation : std::string_view()};
  }

 public:
  using iterator = detail::Iterator<recsys_answer, at>;

  AnswerView() = default;

  std::size_t size() const noexcept { return answer_->count; }
  bool empty() const noexcept { return size() == 0; }
  Item operator[](std::size_t index) const { return at(answer_, index); }
  iterator begin() const noexcept { return {answer_, 0}; }
  iterator end() const noexcept { return {answer_, size()}; }

  std::string_view slot() const noexcept { return answer_->slot; }
  /// 0 if the slot holds no model.
  std::uint64_t model_version() const noexcept { return answer_->model_version; }
  /// How many ids of the request were ignored.
  std::uint64_t unknown_ids() const noexcept { return answer_->unknown_ids; }

 private:
  friend class Answer;
  friend class Answers;
  friend class Engine;

  static constexpr recsys_answer kNone{0, nullptr, 0, 0, "", 0, 0};

  explicit AnswerView(const recsys_answer* answer) : answer_(answer) {}

  const recsys_answer* answer_ = &kNone;
};

/// The answer to one request. It owns its strings, and may outlive its engine.
class Answer : public AnswerView {
 public:
  Answer() = default;
  Answer(Answer&& other) noexcept { *this = std::move(other); }
  Answer& operator=(Answer&& other) noexcept {
    answer_ = std::exchange(other.answer_, &kNone);
    result_ = std::move(other.result_);
    return *this;
  }

 private:
  friend class Engine;

  detail::Handle<recsys_result, recsys_result_free> result_;
};

/// The answers to a batch, in the order of its requests. It owns their strings, and may outlive its engine.
class Answers {
  static AnswerView at(const recsys_result* result, std::size_t index) {
    return AnswerView(recsys_result_answer(result, index));
  }

 public:
  using iterator = detail::Iterator<recsys_result, at>;

  std::size_t size() const noexcept { return result_ ? size_ : 0; }
  bool empty() const noexcept { return size() == 0; }
  AnswerView operator[](std::size_t index) const { return at(result_.get(), index); }
  iterator begin() const noexcept { return {result_.get(), 0}; }
  iterator end() const noexcept { return {result_.get(), size()}; }

 private:
  friend class Engine;

  detail::Handle<recsys_result, recsys_result_free> result_;
  std::size_t size_ = 0;
};

/// A load of any size, which shows all at once at commit. Destroying it before that discards it.
class Import {
 public:
  /// Stages all the events or none; after a failure the import can go on.
  Expected<void> append(Span<const Event> events) {
    detail::Call call;
    return call.run(recsys_import_append, call.handle(import_, "import"), call.events(events).data(), events.size(),
                    sizeof(recsys_event));
  }

  /// Ends the import, also when it fails.
  Expected<std::string> commit() {
    detail::Call call;
    call.handle(import_, "import");
    return call.report(recsys_import_commit, import_.release());
  }

  void abort() noexcept { import_.reset(); }

 private:
  friend class detail::Call;

  explicit Import(recsys_import* handle) : import_(handle) {}

  detail::Handle<recsys_import, recsys_import_abort> import_;
};

/// Rows of the data as it was when the scan began.
class Cursor {
 public:
  /// Up to `count` more rows as a JSON array, which is "[]" at the end.
  Expected<std::string> next(std::uint64_t count) {
    detail::Call call;
    return call.report(recsys_cursor_next, call.handle(cursor_, "cursor"), count);
  }

 private:
  friend class detail::Call;

  explicit Cursor(recsys_cursor* handle) : cursor_(handle) {}

  detail::Handle<recsys_cursor, recsys_cursor_free> cursor_;
};

// ---- The engine ----------------------------------------------------------------------------------------------------

/// Any number of threads may call one engine at once, `close` included. Each method is the function of recsys_c.h with
/// the same name, and a std::string that it returns is that function's JSON report.
class Engine {
 public:
  static Expected<Engine> open(const std::string& path, const std::string& options = {}) {
    Call call;
    return call.make<Engine, recsys_engine*>(recsys_open, call.text(path, "path"), call.options(options));
  }

  static Expected<Engine> open_in_memory(const std::string& options = {}) {
    Call call;
    return call.make<Engine, recsys_engine*>(recsys_open, nullptr, call.options(options));
  }

  /// A closed engine, as is one that was moved from.
  Engine() = default;
  Engine(Engine&& other) noexcept { *this = std::move(other); }
  Engine& operator=(Engine&& other) noexcept {
    owner_ = std::move(other.owner_);
    lender_ = owner_;
    is_open_ = other.is_open_.exchange(false);
    return *this;
  }

  /// Makes later calls fail, and waits for none. Those under way finish, and the last of them closes the file.
  void close() noexcept {
    if (is_open_.exchange(false)) owner_.reset();
  }

  Expected<void> configure(const std::string& changes) {
    Call call;
    return call.run(recsys_configure, call.handle(share(), "engine"), call.text(changes, "changes"));
  }

  Expected<void> refresh() {
    Call call;
    return call.run(recsys_refresh, call.handle(share(), "engine"));
  }

  Expected<std::string> describe() const {
    Call call;
    return call.report(recsys_describe, call.handle(share(), "engine"));
  }

  // Writing

  /// Adds all the events or none. Returns how many were skipped, such as replays.
  Expected<std::uint64_t> add_events(Span<const Event> events) {
    Call call;
    return call.make<std::uint64_t>(recsys_add_events, call.handle(share(), "engine"), call.events(events).data(),
                                    events.size(), sizeof(recsys_event));
  }

  Expected<Import> import_begin(const std::string& options = {}) {
    Call call;
    return call.make<Import, recsys_import*>(recsys_import_begin, call.handle(share(), "engine"),
                                             call.options(options));
  }

  /// Takes over the stream, and releases it also when it fails.
  Expected<std::string> import_arrow(ArrowArrayStream* stream, const std::string& options = {},
                                     const OnProgress& progress = nullptr) {
    Call call;
    const auto shared = share();
    recsys_engine* const engine = call.handle(shared, "engine");
    const char* const json = call.options(options);
    // Only the library knows the stream's layout. Without an engine, it releases the stream and does nothing else.
    if (call.is_refused()) recsys_import_arrow(nullptr, stream, nullptr, nullptr, nullptr, nullptr, nullptr);
    return call.report(recsys_import_arrow, engine, stream, json, call.relay_to(progress), &call);
  }

  Expected<void> put_items(Span<const Attributes> rows) { return put(recsys_put_items, rows); }
  Expected<void> put_users(Span<const Attributes> rows) { return put(recsys_put_users, rows); }
  Expected<void> put_popularity(Span<const Attributes> rows, std::uint64_t events) {
    return put(recsys_put_popularity, rows, events);
  }

  Expected<std::string> remove_items(Span<const std::string> items) {
    Call call;
    return call.report(recsys_remove_items, call.handle(share(), "engine"), call.ids(items, "items").data(),
                       items.size());
  }

  Expected<std::string> merge_users(Span<const std::string> users, const std::string& into) {
    Call call;
    return call.report(recsys_merge_users, call.handle(share(), "engine"), call.ids(users, "users").data(),
                       users.size(), call.text(into, "into"));
  }

  Expected<std::string> forget_users(Span<const std::string> users) {
    Call call;
    return call.report(recsys_forget_users, call.handle(share(), "engine"), call.ids(users, "users").data(),
                       users.size());
  }

  // Reading back

  Expected<Cursor> scan(const std::string& options = {}) const {
    Call call;
    return call.make<Cursor, recsys_cursor*>(recsys_scan, call.handle(share(), "engine"), call.options(options));
  }

  Expected<void> backup(const std::string& path) const {
    Call call;
    return call.run(recsys_backup, call.handle(share(), "engine"), call.text(path, "path"));
  }

  // Models

  Expected<std::string> train(const std::string& options = {}, const OnProgress& progress = nullptr) {
    Call call;
    return call.report(recsys_train, call.handle(share(), "engine"), call.options(options), call.relay_to(progress),
                       &call);
  }

  /// Tests on some of this engine's events, which it holds out.
  Expected<std::string> evaluate(const std::string& options = {}, const OnProgress& progress = nullptr) const {
    Call call;
    return call.report(recsys_evaluate, call.handle(share(), "engine"), nullptr, call.options(options),
                       call.relay_to(progress), &call);
  }

  /// Tests on the events of another engine.
  Expected<std::string> evaluate(const Engine& test, const std::string& options = {},
                                 const OnProgress& progress = nullptr) const {
    Call call;
    return call.report(recsys_evaluate, call.handle(share(), "engine"), call.handle(test.share(), "test"),
                       call.options(options), call.relay_to(progress), &call);
  }

  Expected<std::string> rollback(const std::string& slot = "default") {
    Call call;
    return call.report(recsys_rollback, call.handle(share(), "engine"), call.text(slot, "slot"));
  }

  Expected<void> drop_model(const std::string& slot = "default") {
    Call call;
    return call.run(recsys_drop_model, call.handle(share(), "engine"), call.text(slot, "slot"));
  }

  Expected<void> export_model(const std::string& path, const std::string& options = {}) const {
    Call call;
    return call.run(recsys_export_model, call.handle(share(), "engine"), call.options(options),
                    call.text(path, "path"));
  }

  /// Returns the bytes of the file, not a report.
  Expected<std::string> export_model_bytes(const std::string& options = {}) const {
    Call call;
    char* bytes = nullptr;
    const auto size = call.make<std::uint64_t>(recsys_export_model_bytes, call.handle(share(), "engine"),
                                               call.options(options), &bytes);
    if (!size) return size.error();
    const detail::Handle<char, recsys_string_free> owned(bytes);
    return std::string(bytes, *size);
  }

  Expected<std::string> import_model(const std::string& path, const std::string& options = {}) {
    Call call;
    return call.report(recsys_import_model, call.handle(share(), "engine"), call.options(options),
                       call.text(path, "path"));
  }

  Expected<std::string> import_model_bytes(std::string_view bytes, const std::string& options = {}) {
    Call call;
    return call.report(recsys_import_model_bytes, call.handle(share(), "engine"), call.options(options), bytes.data(),
                       bytes.size());
  }

  Expected<std::string> als_store(const std::string& plan, Span<const std::string> items, Span<const float> vectors,
                                  const std::string& options = {}) {
    Call call;
    return call.report(recsys_als_store, call.handle(share(), "engine"), call.options(options), call.text(plan, "plan"),
                       call.ids(items, "items").data(), items.size(), vectors.data(), vectors.size());
  }

  // Queries. Each has a second form that uses the memory of an earlier answer again, and leaves it empty if it fails.

  Expected<Answer> recommend(const Request& request) const { return ask_anew<Answer>(recsys_recommend, request); }
  Expected<void> recommend(const Request& request, Answer& answer) const {
    return ask(recsys_recommend, request, answer);
  }

  Expected<Answers> recommend_batch(Span<const Request> requests) const {
    return ask_anew<Answers>(recsys_recommend_batch, requests);
  }
  Expected<void> recommend_batch(Span<const Request> requests, Answers& answers) const {
    return ask(recsys_recommend_batch, requests, answers);
  }

  /// One item for each candidate, in their order, whose score is the predicted rating.
  Expected<Answer> predict(const Request& request) const { return ask_anew<Answer>(recsys_predict, request); }
  Expected<void> predict(const Request& request, Answer& answer) const { return ask(recsys_predict, request, answer); }

  Expected<Answers> predict_batch(Span<const Request> requests) const {
    return ask_anew<Answers>(recsys_predict_batch, requests);
  }
  Expected<void> predict_batch(Span<const Request> requests, Answers& answers) const {
    return ask(recsys_predict_batch, requests, answers);
  }

  Expected<std::string> check_rules(const std::string& rules) const {
    Call call;
    return call.report(recsys_check_rules, call.handle(share(), "engine"), call.text(rules, "rules"));
  }

 private:
  using Call = detail::Call;
  friend Call;

  explicit Engine(recsys_engine* handle) : owner_(handle, recsys_close), lender_(owner_), is_open_(true) {}

  /// Keeps the engine open for one call. As a temporary among the arguments, it lasts until that call has returned.
  std::shared_ptr<recsys_engine> share() const { return is_open_ ? lender_.lock() : nullptr; }

  template <class Function, class... Args>
  Expected<void> put(Function function, Span<const Attributes> rows, Args... args) {
    Call call;
    return call.run(function, call.handle(share(), "engine"), call.attributes(rows).data(), rows.size(),
                    sizeof(recsys_attributes), args...);
  }

  static Expected<void> create_if_missing(detail::Handle<recsys_result, recsys_result_free>& result) {
    if (result) return {};
    recsys_result* created = nullptr;
    Expected<void> done = Call().run(recsys_result_create, &created);
    result.reset(created);
    return done;
  }

  Expected<void> ask(decltype(&recsys_recommend) query, const Request& request, Answer& answer) const {
    answer.answer_ = &Answer::kNone;
    if (Expected<void> created = create_if_missing(answer.result_); !created) return created;
    Call call;
    const recsys_request converted = call.request(request);
    Expected<void> done = call.run(query, call.handle(share(), "engine"), &converted, answer.result_.get());
    if (done) answer.answer_ = recsys_result_answer(answer.result_.get(), 0);
    return done;
  }

  Expected<void> ask(decltype(&recsys_recommend_batch) query, Span<const Request> requests, Answers& answers) const {
    answers.size_ = 0;
    if (Expected<void> created = create_if_missing(answers.result_); !created) return created;
    Call call;
    Expected<void> done = call.run(query, call.handle(share(), "engine"), call.requests(requests).data(),
                                   requests.size(), sizeof(recsys_request), answers.result_.get());
    if (done) answers.size_ = requests.size();
    return done;
  }

  template <class Result, class Query, class Question>
  Expected<Result> ask_anew(Query query, const Question& question) const {
    Result result;
    if (const Expected<void> done = ask(query, question, result); !done) return done.error();
    return Expected<Result>(std::move(result));
  }

  // Calls borrow from `lender_`, which `close` leaves alone, so the two need no lock.
  std::shared_ptr<recsys_engine> owner_;
  std::weak_ptr<recsys_engine> lender_;
  std::atomic<bool> is_open_{false};
};

// ---- Training als across machines ----------------------------------------------------------------------------------

inline Expected<std::string> als_plan(const std::string& options) {
  detail::Call call;
  return call.report(recsys_als_plan, call.options(options));
}

/// Takes one step on one block, and writes to its `vectors` and `gram`.
inline Expected<void> als_solve(const std::string& plan, const AlsBlock& block) {
  const recsys_als_block converted{sizeof converted,
                                   static_cast<std::uint64_t>(block.step),
                                   block.number,
                                   block.starts.data(),
                                   block.starts.size(),
                                   block.columns.data(),
                                   block.columns.size(),
                                   block.confidences.data(),
                                   block.confidences.size(),
                                   block.fixed.data(),
                                   block.fixed.size(),
                                   block.vectors.data(),
                                   block.vectors.size(),
                                   block.gram.data(),
                                   block.gram.size()};
  detail::Call call;
  return call.run(recsys_als_solve, call.text(plan, "plan"), &converted);
}

}  // namespace recsys

#endif  // RECSYS_HPP
