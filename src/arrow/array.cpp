#include "arrow/array.hpp"

#include <cmath>
#include <cstring>

#include "arrow/malformed.hpp"
#include "base/clock.hpp"
#include "conventions/text.hpp"

namespace recsys::arrow {
namespace {

/// No memory holds more, and no product with a width overflows.
constexpr int64_t kMostRows = int64_t{1} << 48;

/// Arrow recommends alignment, but does not promise it.
template <class T>
T load(const void* buffer, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof value);
  return value;
}

bool bit(const char* bitmap, int64_t index) { return (load<uint8_t>(bitmap, index / 8) >> (index % 8) & 1) != 0; }

double from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

Value unless_empty(std::string_view text) { return text.empty() ? Value() : text; }

int64_t buffer_count(Kind kind) {
  if (kind == Kind::kStruct || kind == Kind::kFixedList) return 1;
  return kind == Kind::kString || kind == Kind::kStringView || kind == Kind::kListView ? 3 : 2;
}

}  // namespace

Array::Array(const Type& type, const ArrowArray* array) : type_(&type) {
  if (array == nullptr || array->release == nullptr) malformed("an array is NULL or was released");
  length_ = array->length;
  offset_ = array->offset;
  if (length_ < 0 || length_ > kMostRows || offset_ < 0 || offset_ > kMostRows) {
    malformed("an array has the length {} and the offset {}", length_, offset_);
  }
  // Producers differ in the buffers that they give where there is nothing to read.
  if (length_ == 0 || type.kind == Kind::kNull || type.kind == Kind::kOpaque) return;
  take_buffers(*array);
  take_children(*array);
}

void Array::take_buffers(const ArrowArray& array) {
  const Kind kind = type_->kind;
  const int64_t count = array.n_buffers;
  if (kind == Kind::kStringView ? count < buffer_count(kind) : count != buffer_count(kind)) {
    malformed("an array of {} has {} buffers instead of {}", type_->label, count, buffer_count(kind));
  }
  if (array.buffers == nullptr) malformed("the buffers of an array are NULL");
  if (array.null_count < -1) malformed("an array counts {} nulls", array.null_count);
  if (array.null_count > 0 && array.buffers[0] == nullptr) malformed("an array has nulls, and no buffer to say where");
  if (array.null_count != 0) validity_ = static_cast<const char*>(array.buffers[0]);
  if (count == 1) return;

  values_ = static_cast<const char*>(array.buffers[1]);
  rest_ = {array.buffers + 2, array.buffers + count};
  if (values_ == nullptr) malformed("a buffer is NULL");
  // The last offset is all that tells how many bytes there are.
  if (kind == Kind::kString) extent_ = integer_at(offset_ + length_);
  const bool needs_last = extent_ != 0 || kind == Kind::kListView || rest_.size() > 1;
  if (needs_last && rest_.back() == nullptr) malformed("a buffer is NULL");
}

void Array::take_children(const ArrowArray& array) {
  const bool is_encoded = type_->kind == Kind::kDictionary;
  const int64_t count = is_encoded ? 0 : std::ssize(type_->children);
  if (array.n_children != count) malformed("an array has {} children, and its schema {}", array.n_children, count);
  if (count > 0 && array.children == nullptr) malformed("the children of an array are NULL");
  if (is_encoded != (array.dictionary != nullptr)) malformed("an array and its schema disagree about a dictionary");

  if (type_->kind != Kind::kStruct) {
    if (type_->children.empty()) return;
    extent_ = children_.emplace_back(type_->children[0], is_encoded ? array.dictionary : array.children[0]).length_;
    if (type_->kind == Kind::kFixedList && type_->scale > extent_ / (offset_ + length_)) {
      malformed("{} lists of {} have only {} elements", offset_ + length_, type_->scale, extent_);
    }
    return;
  }
  children_.reserve(count);
  for (const Type& field : type_->children) {
    try {
      const int64_t rows = children_.emplace_back(field, array.children[children_.size()]).length_;
      if (rows < offset_ + length_) malformed("there are {} rows where {} are needed", rows, offset_ + length_);
    } catch (const Error& error) {
      fail(error.status, error.key, "{}, in {}", error.what(), cite(field.name));
    }
  }
}

Value Array::at(int64_t row) const {
  const int64_t slot = offset_ + row;
  if (validity_ != nullptr && !bit(validity_, slot)) return Missing();
  switch (type_->kind) {
    case Kind::kNull:
      return Missing();
    case Kind::kBoolean:
      return bit(values_, slot);
    case Kind::kInteger:
      return type_->is_signed ? Value(integer_at(slot)) : Value(static_cast<uint64_t>(integer_at(slot)));
    case Kind::kFloat:
      return float_at(slot);
    case Kind::kDecimal:
      return Decimal{values_ + slot * type_->width, type_->width, static_cast<int>(type_->scale)};
    case Kind::kDate:
    case Kind::kTimestamp:
      return Moment{duration_at(slot), type_->kind == Kind::kDate};
    case Kind::kDuration:
      return duration_at(slot);
    case Kind::kString: {
      const auto [begin, end] = range_at(slot);
      return unless_empty({static_cast<const char*>(rest_[0]) + begin, static_cast<size_t>(end - begin)});
    }
    case Kind::kStringView:
      return unless_empty(view_at(slot));
    case Kind::kList:
    case Kind::kListView:
    case Kind::kMap: {
      const auto [begin, end] = range_at(slot);
      const List list{children_.data(), begin, end};
      return type_->kind == Kind::kMap ? Value(Map{list}) : list;
    }
    case Kind::kFixedList:
      return List{children_.data(), slot * type_->scale, (slot + 1) * type_->scale};
    case Kind::kStruct:
      return Record{this, slot};
    case Kind::kDictionary: {
      const int64_t index = integer_at(slot);
      if (index < 0 || index >= extent_) malformed("the index {} lies outside a dictionary of {}", index, extent_);
      return children_[0].at(index);
    }
    case Kind::kOpaque:
      break;
  }
  return Opaque();
}

inline int64_t Array::integer_at(int64_t slot) const {
  const auto widened = [&]<class T>(T number) -> int64_t {
    if (type_->is_signed) return number;
    return static_cast<std::make_unsigned_t<T>>(number);
  };
  if (type_->width == 8) return load<int64_t>(values_, slot);
  if (type_->width == 4) return widened(load<int32_t>(values_, slot));
  return type_->width == 2 ? widened(load<int16_t>(values_, slot)) : widened(load<int8_t>(values_, slot));
}

inline Value Array::float_at(int64_t slot) const {
  const Float number = type_->width == 8   ? Float{load<double>(values_, slot), 53}
                       : type_->width == 4 ? Float{load<float>(values_, slot), 24}
                                           : Float{from_half(load<uint16_t>(values_, slot)), 11};
  return std::isnan(number.value) ? Value() : number;
}

inline Duration Array::duration_at(int64_t slot) const {
  const int64_t ticks = integer_at(slot);
  if (type_->scale == 0) return {ticks * static_cast<int64_t>(kSecondsPerDay), 0};
  return {ticks / type_->scale, static_cast<double>(ticks % type_->scale) / static_cast<double>(type_->scale)};
}

// A view is a size, and then a short text itself, or else a prefix, a buffer and an offset.
inline std::string_view Array::view_at(int64_t slot) const {
  constexpr int32_t kLongestInline = 12;
  const char* const view = values_ + slot * type_->width;
  const auto size = load<int32_t>(view, 0);
  if (size < 0) malformed("a string has the length {}", size);
  if (size <= kLongestInline) return {view + sizeof size, static_cast<size_t>(size)};

  const auto buffer = load<int32_t>(view, 2);
  const auto begin = load<int32_t>(view, 3);
  const int64_t buffers = std::ssize(rest_) - 1;  // The last holds the sizes of the others.
  if (buffer < 0 || buffer >= buffers) malformed("a string lies in buffer {} of {}", buffer, buffers);
  if (rest_[buffer] == nullptr) malformed("a buffer is NULL");
  if (const auto bytes = load<int64_t>(rest_.back(), buffer); begin < 0 || int64_t{begin} + size > bytes) {
    malformed("a string of {} bytes at offset {} lies outside a buffer of {}", size, begin, bytes);
  }
  return {static_cast<const char*>(rest_[buffer]) + begin, static_cast<size_t>(size)};
}

inline std::pair<int64_t, int64_t> Array::range_at(int64_t slot) const {
  const int64_t begin = integer_at(slot);
  if (type_->kind == Kind::kListView) {
    const int64_t size = type_->width == 8 ? load<int64_t>(rest_[0], slot) : load<int32_t>(rest_[0], slot);
    if (begin < 0 || size < 0 || size > extent_ - begin) {
      malformed("a list of {} at offset {} lies outside the {} elements", size, begin, extent_);
    }
    return {begin, begin + size};
  }
  const int64_t end = integer_at(slot + 1);
  if (begin < 0 || end < begin || end > extent_) {
    malformed("the offsets {} and {} do not rise within 0 to {}", begin, end, extent_);
  }
  return {begin, end};
}

}  // namespace recsys::arrow
