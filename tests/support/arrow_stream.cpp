#include "support/arrow_stream.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>

namespace recsys::test {
namespace {

void append_integer(std::string& buffer, int64_t number, int width) {
  for (int byte = 0; byte < width; ++byte) buffer += static_cast<char>(number >> std::min(8 * byte, 63));
}

std::string bitmap(const Json& cells, bool (*is_set)(const Json&)) {
  std::string bits((cells.size() + 7) / 8, '\0');
  for (size_t i = 0; i < cells.size(); ++i) bits[i / 8] |= static_cast<char>(is_set(cells[i]) << (i % 8));
  return bits;
}

std::string text_of(const Json& cell) { return cell.is_null() ? "" : cell.get<std::string>(); }

std::string numbers_of(const Json& cells, const std::string& format) {
  std::string buffer;
  for (const Json& cell : cells) {
    int64_t bits = -1;
    if (!cell.is_null()) {
      bits = format == "g"   ? std::bit_cast<int64_t>(cell.get<double>())
             : format == "f" ? std::bit_cast<int32_t>(cell.get<float>())
                             : cell.get<int64_t>();
    }
    append_integer(buffer, bits, width_of(format));
  }
  return buffer;
}

void fill_dictionary(Column& column, const Json& cells, int64_t slack) {
  Json::array_t values;
  Json indexes = Json::array();
  for (const Json& cell : cells) {
    const size_t index = std::ranges::find(values, cell) - values.begin();
    if (index == values.size()) values.push_back(cell);
    indexes.push_back(index);
  }
  column.buffers.emplace_back(numbers_of(indexes, column.format));
  column.dictionary[0] = filled(column.dictionary[0], values, slack);
}

void fill_strings(Column& column, const Json& cells) {
  std::string offsets(width_of(column.format), '\0');
  std::string bytes;
  for (const Json& cell : cells) append_integer(offsets, std::ssize(bytes += text_of(cell)), width_of(column.format));
  column.buffers.insert(column.buffers.end(), {offsets, bytes});
}

void fill_views(Column& column, const Json& cells) {
  std::string views;
  std::array<std::string, 2> stores;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string text = text_of(cells[i]);
    append_integer(views, std::ssize(text), 4);
    if (text.size() <= 12) {
      views.append(text).append(12 - text.size(), '\0');
      continue;
    }
    views.append(text, 0, 4);
    append_integer(views, i % 2, 4);
    append_integer(views, std::ssize(stores[i % 2]), 4);
    stores[i % 2] += text;
  }
  std::string sizes;
  for (const std::string& store : stores) append_integer(sizes, std::ssize(store), 8);
  column.buffers.insert(column.buffers.end(), {views, stores[0], stores[1], sizes});
}

void fill_lists(Column& column, const Json& cells, int64_t slack) {
  const int width = width_of(column.format);
  const bool is_fixed = column.format.starts_with("+w:");
  Json elements = Json::array();
  std::string offsets;
  std::string sizes;
  for (const Json& cell : cells) {
    append_integer(offsets, elements.size(), width);
    append_integer(sizes, cell.size(), width);
    if (is_fixed && cell.is_null()) elements.insert(elements.end(), std::stoul(column.format.substr(3)), nullptr);
    for (const auto& [key, value] : cell.items()) {
      elements.push_back(cell.is_object() ? Json{{"key", key}, {"value", value}} : value);
    }
  }
  if (column.format.starts_with("+v")) {
    column.buffers.insert(column.buffers.end(), {offsets, sizes});
  } else if (!is_fixed) {
    append_integer(offsets, elements.size(), width);
    column.buffers.emplace_back(offsets);
  }
  column.children[0] = filled(column.children[0], elements, slack);
}

void fill_fields(Column& column, const Json& cells, int64_t slack) {
  for (Column& field : column.children) {
    Json values = Json::array();
    for (const Json& cell : cells) values.push_back(cell.contains(field.name) ? cell[field.name] : Json());
    field = filled(field, values, slack);
  }
}

/// One call's structs, and how often the consumer has released them.
struct Handover {
  /// All that one schema or array points to.
  struct Memory {
    template <class T>
    T* allocate(size_t count) {
      return static_cast<T*>(blocks.emplace_back(std::shared_ptr<T[]>(new T[count]())).get());
    }

    Handover& handover;
    std::vector<std::shared_ptr<void>> blocks;
  };

  static Handover& of(ArrowArrayStream* stream) { return *static_cast<Handover*>(stream->private_data); }

  template <class Struct>
  static void release_root(Struct* root) {
    Memory& memory = *static_cast<Memory*>(root->private_data);
    memory.handover.released.push_back(&memory);
    memory.blocks.clear();
    root->release = nullptr;
  }

  template <class Struct>
  static Struct* exported(const Column& column, Memory& memory) {
    auto* const node = memory.allocate<Struct>(1);
    if constexpr (std::is_same_v<Struct, ArrowSchema>) {
      *node = {column.format.c_str(), column.name.c_str()};
    } else {
      *node = {column.length, column.null_count, column.offset, std::ssize(column.buffers)};
      node->buffers = memory.allocate<const void*>(column.buffers.size());
      for (size_t i = 0; i < column.buffers.size(); ++i) {
        if (!column.buffers[i]) continue;
        char* const bytes = memory.allocate<char>(column.buffers[i]->size());
        std::ranges::copy(*column.buffers[i], bytes);
        node->buffers[i] = bytes;
      }
    }
    node->children = memory.allocate<Struct*>(column.children.size());
    for (const Column& child : column.children) node->children[node->n_children++] = exported<Struct>(child, memory);
    if (!column.dictionary.empty()) node->dictionary = exported<Struct>(column.dictionary[0], memory);
    // A consumer that released a child would count as releasing its root twice.
    node->release = release_root<Struct>;
    node->private_data = &memory;
    return node;
  }

  template <class Struct>
  int hand(const Column& column, const std::function<int(Struct&)>& hook, Struct* out) {
    Struct root = *exported<Struct>(column, memories.emplace_back(Memory{*this}));
    const int code = hook ? hook(root) : 0;
    if (code != 0) return code;
    if (root.release != nullptr) handed.push_back(&memories.back());
    *out = root;
    return 0;
  }

  Producer& producer;
  std::deque<Memory> memories;
  std::vector<const void*> handed, released;
};

}  // namespace

int width_of(std::string_view format) {
  if (format.starts_with("d:")) {
    return std::ranges::count(format, ',') == 2 ? std::stoi(std::string(format.substr(format.rfind(',') + 1))) / 8 : 16;
  }
  if (format.starts_with('t')) return format == "tdD" ? 4 : 8;
  const std::map<int, std::string_view> formats{
      {1, " c C "}, {2, " s S e "}, {4, " i I f u z +l +vl +m "}, {8, " l L g U +L +vL "}, {16, " vu "}};
  for (const auto& [width, names] : formats) {
    if (names.find(std::string(" ").append(format).append(" ")) != std::string_view::npos) return width;
  }
  return 0;
}

Column filled(Column type, const Json& cells, int64_t slack) {
  Column column = std::move(type);
  const std::string& format = column.format;
  Json all(slack, cells.empty() ? Json() : cells.back());
  all.insert(all.end(), cells.begin(), cells.end());
  column.length = std::ssize(cells);
  column.offset = slack;
  column.null_count = std::count(cells.begin(), cells.end(), nullptr);
  if (format == "n") return column;

  column.buffers = {std::nullopt};
  if (column.null_count > 0) column.buffers[0] = bitmap(all, [](const Json& cell) { return !cell.is_null(); });
  if (!column.dictionary.empty()) {
    fill_dictionary(column, all, slack);
  } else if (format == "b") {
    column.buffers.emplace_back(bitmap(all, [](const Json& cell) { return cell == true; }));
  } else if (format == "u" || format == "U" || format == "z") {
    fill_strings(column, all);
  } else if (format == "vu") {
    fill_views(column, all);
  } else if (format == "+s") {
    fill_fields(column, all, slack);
  } else if (format.starts_with('+')) {
    fill_lists(column, all, slack);
  } else {
    column.buffers.emplace_back(numbers_of(all, format));
  }
  return column;
}

Json Producer::import(const Engine& engine, const Json& options, const Engine::Progress& progress) {
  Handover handover{*this};
  batches_read = 0;
  ArrowArrayStream stream{
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* out) {
            const Producer& producer = Handover::of(self).producer;
            return Handover::of(self).hand(producer.batches[0], producer.on_schema, out);
          },
      .get_next =
          [](ArrowArrayStream* self, ArrowArray* out) {
            Producer& producer = Handover::of(self).producer;
            out->release = nullptr;
            if (producer.batches_read == producer.batches.size()) return 0;
            return Handover::of(self).hand(producer.batches[producer.batches_read++], producer.on_batch, out);
          },
      .get_last_error = [](ArrowArrayStream* self) { return Handover::of(self).producer.last_error; },
      .release =
          [](ArrowArrayStream* self) {
            Handover::of(self).released.push_back(&Handover::of(self));
            self->release = nullptr;
          },
      .private_data = &handover};
  if (on_stream) on_stream(stream);
  if (stream.release != nullptr) handover.handed.push_back(&handover);

  const auto relay = [](const recsys_progress* state, void* listener) -> int32_t {
    const auto& listen = *static_cast<const Engine::Progress*>(listener);
    return listen && listen(*state) ? 1 : 0;
  };
  char* report = nullptr;
  call([&](auto error) {
    const recsys_status status = recsys_import_arrow(engine.get(), &stream, options.dump().c_str(), relay,
                                                     const_cast<Engine::Progress*>(&progress), &report, error);
    std::ranges::sort(handover.handed);
    std::ranges::sort(handover.released);
    if (handover.handed != handover.released) throw std::logic_error("a struct was not released exactly once");
    return status;
  });
  return take_json(report);
}

}  // namespace recsys::test
