#include "answers.hpp"

#include <array>
#include <cerrno>
#include <string>
#include <utility>
#include <vector>

#include "package.hpp"

namespace recsys::python {
namespace {

Ref instance_of(PyObject* type) { return own(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0)); }

/// A column in the layout of Arrow's large strings.
struct Strings {
  std::vector<uint8_t> valid;
  std::vector<int64_t> offsets{0};
  std::string bytes;
  int64_t nulls = 0;

  void add(const char* text) {
    const size_t row = offsets.size() - 1;
    if (row % 8 == 0) valid.push_back(0);
    if (text != nullptr) {
      valid.back() |= 1U << row % 8;
      bytes += text;
    } else {
      ++nulls;
    }
    offsets.push_back(static_cast<int64_t>(bytes.size()));
  }
};

struct Table {
  std::vector<int64_t> request, rank;
  std::vector<double> score;
  Strings item, source, explanation;
};

/// What an ArrowSchema or an ArrowArray owns. A consumer may move a child out and release it last, so each child has
/// its own share of the table.
template <typename Node>
struct Owned {
  std::shared_ptr<const Table> table;
  std::array<const void*, 3> buffers{};
  std::array<Node, 6> children{};
  std::array<Node*, 6> pointers{};

  Owned() {
    for (size_t i = 0; i < children.size(); ++i) pointers[i] = &children[i];
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }
};

template <typename Private, typename Node>
void release(Node* node) {
  delete static_cast<Private*>(node->private_data);
  node->release = nullptr;
}

ArrowSchema schema() {
  constexpr int64_t kNullable = 2;
  const auto field = [](const char* format, const char* name, int64_t flags = 0) {
    return ArrowSchema{.format = format, .name = name, .flags = flags, .release = release<Owned<ArrowSchema>>};
  };
  auto* owned = new Owned<ArrowSchema>;
  owned->children = {field("l", "request"), field("l", "rank"),   field("U", "item"),
                     field("g", "score"),   field("U", "source"), field("U", "explanation", kNullable)};
  ArrowSchema root = field("+s", "");
  root.n_children = std::ssize(owned->children);
  root.children = owned->pointers.data();
  root.private_data = owned;
  return root;
}

ArrowArray batch(const std::shared_ptr<const Table>& table) {
  const auto array = [&](std::unique_ptr<Owned<ArrowArray>> owned, int64_t buffers, int64_t children, int64_t nulls) {
    owned->table = table;
    return ArrowArray{.length = std::ssize(table->score),
                      .null_count = nulls,
                      .n_buffers = buffers,
                      .n_children = children,
                      .buffers = owned->buffers.data(),
                      .children = owned->pointers.data(),
                      .release = release<Owned<ArrowArray>>,
                      .private_data = owned.release()};
  };
  const auto numbers = [&](const auto& column) {
    auto owned = std::make_unique<Owned<ArrowArray>>();
    owned->buffers = {nullptr, column.data()};
    return array(std::move(owned), 2, 0, 0);
  };
  const auto strings = [&](const Strings& column) {
    auto owned = std::make_unique<Owned<ArrowArray>>();
    owned->buffers = {column.valid.data(), column.offsets.data(), column.bytes.data()};
    return array(std::move(owned), 3, 0, column.nulls);
  };
  auto root = std::make_unique<Owned<ArrowArray>>();
  int64_t count = 0;
  root->children[count++] = numbers(table->request);
  root->children[count++] = numbers(table->rank);
  root->children[count++] = strings(table->item);
  root->children[count++] = numbers(table->score);
  root->children[count++] = strings(table->source);
  root->children[count++] = strings(table->explanation);
  return array(std::move(root), 1, count, 0);
}

/// A stream's state: the table, until it has been read.
using Unread = std::shared_ptr<const Table>;

template <typename Node, typename Make>
int deliver(Node* out, Make make) {
  try {
    *out = make();
    return 0;
  } catch (const std::bad_alloc&) {
    return ENOMEM;
  }
}

}  // namespace

Ref to_answer(const recsys_answer& answer) {
  Ref made = instance_of(package.answer_type);
  const char* last_source = nullptr;
  Ref source;
  for (uint64_t i = 0; i < answer.count; ++i) {
    const recsys_item& from = *RECSYS_ANSWER_ITEM(&answer, i);
    if (std::exchange(last_source, from.source) != from.source) source = string(from.source);
    const Ref item = instance_of(package.item_type);
    package.item.set(item, string({from.item, from.item_length}));
    package.score.set(item, own(PyFloat_FromDouble(from.score)));
    package.source.set(item, source);
    package.explanation.set(item, from.explanation != nullptr ? from_json(from.explanation) : none());
    // Frozen, and made of strings and a number, it is in no cycle. So the collector need never visit it.
    if (from.explanation == nullptr) PyObject_GC_UnTrack(item.get());
    if (PyList_Append(made.get(), item.get()) < 0) throw Raised{};
  }
  package.slot.set(made, string(answer.slot));
  package.model_version.set(made, integer(answer.model_version));
  package.unknown_ids.set(made, integer(answer.unknown_ids));
  return made;
}

ArrowArrayStream to_table(const recsys_result& result) {
  auto table = std::make_shared<Table>();
  for (int64_t request = 0; const recsys_answer* answer = recsys_result_answer(&result, request); ++request) {
    for (uint64_t i = 0; i < answer->count; ++i) {
      const recsys_item& item = *RECSYS_ANSWER_ITEM(answer, i);
      table->request.push_back(request);
      table->rank.push_back(static_cast<int64_t>(i) + 1);
      table->item.add(item.item);
      table->score.push_back(item.score);
      table->source.add(item.source);
      table->explanation.add(item.explanation);
    }
  }
  return {.get_schema = [](ArrowArrayStream*, ArrowSchema* out) { return deliver(out, schema); },
          .get_next =
              [](ArrowArrayStream* stream, ArrowArray* out) {
                const Unread unread = std::move(*static_cast<Unread*>(stream->private_data));
                return deliver(out, [&] { return unread != nullptr ? batch(unread) : ArrowArray{}; });
              },
          .get_last_error = [](ArrowArrayStream*) { return "out of memory"; },
          .release = release<Unread>,
          .private_data = new Unread(std::move(table))};
}

}  // namespace recsys::python
