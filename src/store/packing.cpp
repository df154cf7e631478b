#include "store/packing.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "base/error.hpp"
#include "base/strings.hpp"

// A column holds 64-bit words as `base + (stored << shift)`, with `width` bytes stored for each. A double goes by its
// bits. That suits whole seconds and stars as well as ids: they differ in few bits, and end in many zeros.

namespace recsys::store {
namespace {

static_assert(std::endian::native == std::endian::little);

using data::Event;

/// Every stored word is moved as 8 bytes, so that many spare ones end a record.
constexpr size_t kSlack = sizeof(uint64_t);

[[noreturn]] void damaged() { fail(RECSYS_CORRUPT, "", "the file is damaged: a block of events is malformed"); }

uint64_t to_word(double value) { return std::bit_cast<uint64_t>(value); }
uint64_t to_word(uint16_t flags) { return flags; }
/// The addition wraps "none" round to zero, next to the real ids.
template <class Id>
uint64_t to_word(Id id) {
  return static_cast<std::underlying_type_t<Id>>(number(id) + 1);
}

void from_word(uint64_t word, double& value) { value = std::bit_cast<double>(word); }
void from_word(uint64_t word, uint16_t& flags) { flags = word & Event::kStoredFlags; }
template <class Id>
void from_word(uint64_t word, Id& id) {
  id = static_cast<Id>(static_cast<std::underlying_type_t<Id>>(word - 1));
}

class Packer {
 public:
  template <class T>
  void scalar(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  template <class Row, class Field>
  void column(const std::vector<Row>& rows, Field field) {
    if (rows.empty()) return;
    const uint64_t first = to_word(std::invoke(field, rows[0]));
    uint64_t base = first;
    uint64_t top = first;
    uint64_t differing = 0;
    for (const Row& row : rows) {
      const uint64_t word = to_word(std::invoke(field, row));
      base = std::min(base, word);
      top = std::max(top, word);
      differing |= word ^ first;
    }
    const uint8_t shift = std::countr_zero(differing) % 64;
    const uint8_t width = (std::bit_width((top - base) >> shift) + 7) / 8;
    scalar(base);
    scalar(shift);
    scalar(width);
    if (width == 0) return;

    const size_t start = bytes_.size();
    bytes_.resize(start + rows.size() * width + kSlack);
    char* out = &bytes_[start];
    for (const Row& row : rows) {
      const uint64_t stored = (to_word(std::invoke(field, row)) - base) >> shift;
      std::memcpy(std::exchange(out, out + width), &stored, sizeof stored);
    }
    bytes_.resize(bytes_.size() - kSlack);
  }

  std::string finish() { return std::move(bytes_.append(kSlack, '\0')); }

 private:
  std::string bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  template <class T>
  T scalar() {
    T value;
    std::memcpy(&value, take(sizeof value), sizeof value);
    return value;
  }

  template <class Row, class Field>
  void column(std::vector<Row>& rows, Field field) {
    if (rows.empty()) return;
    const auto base = scalar<uint64_t>();
    const auto shift = scalar<uint8_t>();
    const auto width = scalar<uint8_t>();
    if (shift >= 64 || width > sizeof(uint64_t)) damaged();
    if (width == 0) {
      for (Row& row : rows) from_word(base, std::invoke(field, row));
      return;
    }
    const uint64_t mask = ~uint64_t{0} >> (64 - 8 * width);
    const char* in = take(rows.size() * width);
    for (Row& row : rows) {
      uint64_t stored = 0;
      std::memcpy(&stored, std::exchange(in, in + width), sizeof stored);
      from_word(base + ((stored & mask) << shift), std::invoke(field, row));
    }
  }

 private:
  const char* take(size_t size) {
    if (size + kSlack > bytes_.size()) damaged();
    return std::exchange(bytes_, bytes_.substr(size)).data();
  }

  std::string_view bytes_;
};

/// The order of the columns, for both directions.
template <class Coder>
void code_events(Coder& coder, std::vector<Event>& events) {
  coder.column(events, &Event::time);
  coder.column(events, &Event::user);
  coder.column(events, &Event::session);
  coder.column(events, &Event::item);
  coder.column(events, &Event::type);
  coder.column(events, &Event::flags);
}

/// Seven bits to a byte, lowest first; the top bit says that more follow.
void push_number(std::string& bytes, uint32_t number) {
  for (; number >= 128; number >>= 7) bytes.push_back(static_cast<char>(number | 128));
  bytes.push_back(static_cast<char>(number));
}

uint32_t pop_number(std::string_view& bytes) {
  uint32_t number = 0;
  for (int shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
    const uint32_t byte = static_cast<uint8_t>(std::exchange(bytes, bytes.substr(1)).front());
    number |= (byte & 127) << shift;
    if (byte < 128) return number;
  }
  fail(RECSYS_CORRUPT, "", "the file is damaged: a list of numbers is malformed");
}

/// Gives the erased events the numbers of a kept one or, failing that, the ids of a link.
void disguise_erased(std::vector<Event>& events) {
  Event model = data::kErasedEvent;
  if (const auto kept = std::ranges::find(events, false, [](const Event& one) { return one.has(Event::kErased); });
      kept != events.end()) {
    model = *kept;
  } else if (const auto link = std::ranges::find(events, true, [](const Event& one) { return one.has(Event::kLinks); });
             link != events.end()) {
    std::tie(model.user, model.session) = std::tie(link->user, link->session);
  }
  for (Event& event : events) {
    if (!event.has(Event::kErased)) continue;
    const Event& ids = event.has(Event::kLinks) ? event : model;
    event = {model.time, ids.user, ids.session, model.item, model.type, event.flags};
  }
}

}  // namespace

Record pack(data::EventBlock block) {
  Packer packer;
  packer.scalar(static_cast<uint16_t>(block.events.size()));
  code_events(packer, block.events);
  packer.column(block.values, std::identity());
  packer.column(block.ratings, std::identity());
  return {Kind::kEvents, std::move(block.names), std::move(block.text), packer.finish()};
}

Record pack_with_room(data::EventBlock block) {
  const bool has_flags =
      std::ranges::adjacent_find(block.events, std::not_equal_to(), &Event::flags) != block.events.end();
  const size_t room =
      has_flags || block.events.size() <= 1 || block.events[0].flags == Event::kErased ? 0 : block.events.size();
  Record record = pack(std::move(block));
  record.numbers.append(room, '\0');
  return record;
}

void unpack(RecordView record, data::EventBlock& block) {
  block.names = record.names;
  block.text = record.text;
  Unpacker unpacker(record.numbers);
  block.events.resize(unpacker.scalar<uint16_t>());
  code_events(unpacker, block.events);
  size_t values = 0;
  size_t ratings = 0;
  for (const Event& event : block.events) {
    values += event.has(Event::kHasValue) ? 1 : 0;
    ratings += event.has(Event::kHasRating) ? 1 : 0;
  }
  block.values.resize(values);
  block.ratings.resize(ratings);
  unpacker.column(block.values, std::identity());
  unpacker.column(block.ratings, std::identity());
}

void erase(data::EventBlock& block, FunctionRef<uint16_t(size_t)> erasure) {
  const std::vector<double> values = std::exchange(block.values, {});
  const std::vector<double> ratings = std::exchange(block.ratings, {});
  const std::string text = std::exchange(block.text, {});
  auto value = values.begin();
  auto rating = ratings.begin();
  std::string_view rest = text;
  for (size_t place = 0; Event & event : block.events) {
    const uint16_t flags = erasure(place++);
    const bool stays = flags == 0;
    if (event.has(Event::kHasValue) && (++value, stays)) block.values.push_back(value[-1]);
    if (event.has(Event::kHasRating) && (++rating, stays)) block.ratings.push_back(rating[-1]);
    for (const Event::Flag words : {Event::kHasText, Event::kHasContext}) {
      if (!event.has(words)) continue;
      if (const std::string_view said = pop_string(rest); stays) push_string(block.text, said);
    }
    if (!stays && !event.has(Event::kErased)) event.flags = flags;
  }
  disguise_erased(block.events);
}

void push_runs(std::string& bytes, std::span<const uint32_t> numbers) {
  uint32_t end = 0;
  for (size_t first = 0, after = 0; first < numbers.size(); first = after) {
    while (after < numbers.size() && numbers[after] - numbers[first] == after - first) ++after;
    push_number(bytes, after - first);
    push_number(bytes, numbers[first] - std::exchange(end, numbers[after - 1] + 1));
  }
  push_number(bytes, 0);
}

void pop_runs(std::string_view& bytes, FunctionRef<void(uint32_t)> visit) {
  uint32_t next = 0;
  while (uint32_t length = pop_number(bytes)) {
    for (next += pop_number(bytes); length > 0; --length) visit(next++);
  }
}

}  // namespace recsys::store
