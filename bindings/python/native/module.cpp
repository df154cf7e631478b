// recsys._native: a function for each of the ABI's. recsys/_native.pyi gives their types.

#include <utility>

#include "answers.hpp"
#include "arguments.hpp"
#include "calls.hpp"

namespace recsys::python {
namespace {

using Engine = Handle<recsys_engine, recsys_close>;
using Import = Handle<recsys_import, recsys_import_abort>;
using Cursor = Handle<recsys_cursor, recsys_cursor_free>;
using Result = Handle<recsys_result, recsys_result_free>;

constexpr const char* kEnded = "the import has ended";
constexpr const char* kStream = "arrow_array_stream";

recsys_engine* opened(PyObject* engine) { return Engine::get(engine, "the engine is closed"); }

// ---- Engines

Ref version() { return string(recsys_version()); }

Ref open(PyObject* path, PyObject* options) {
  Arguments in;
  return Engine::make(recsys_open, in.path(path), in.json(options, "options"));
}

Ref configure(PyObject* engine, PyObject* changes) {
  run(recsys_configure, opened(engine), Arguments().json(changes, "changes"));
  return none();
}

Ref refresh(PyObject* engine) {
  run(recsys_refresh, opened(engine));
  return none();
}

Ref describe(PyObject* engine) { return report_of(recsys_describe, opened(engine)); }

// ---- Writing

Ref add_events(PyObject* engine, PyObject* events) {
  recsys_engine* target = opened(engine);
  Arguments in(RECSYS_INVALID_DATA);
  const auto rows = in.events(events);
  uint64_t skipped = 0;
  run(recsys_add_events, target, rows.data(), rows.size(), sizeof(recsys_event), &skipped);
  return integer(skipped);
}

Ref import_begin(PyObject* engine, PyObject* options) {
  return Import::make(recsys_import_begin, opened(engine), Arguments().json(options, "options"));
}

Ref import_append(PyObject* import, PyObject* events) {
  Arguments in(RECSYS_INVALID_DATA);
  const auto rows = in.events(events);  // First, since a generator could end the import.
  run(recsys_import_append, Import::get(import, kEnded), rows.data(), rows.size(), sizeof(recsys_event));
  return none();
}

Ref import_commit(PyObject* import) { return report_of(recsys_import_commit, Import::take(import, kEnded)); }

Ref import_abort(PyObject* import) {
  Import::adopt(Import::take(import, kEnded));
  return none();
}

Ref import_arrow(PyObject* engine, PyObject* capsule, PyObject* options, PyObject* progress) {
  recsys_engine* target = opened(engine);
  Arguments in;
  const char* chosen = in.json(options, "options");
  if (PyCapsule_IsValid(capsule, kStream) == 0) raise(PyExc_TypeError, "__arrow_c_stream__ gave no Arrow stream");
  auto* given = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule, kStream));
  ArrowArrayStream stream = *given;
  given->release = nullptr;
  return Watch(progress).report(recsys_import_arrow, target, &stream, chosen);
}

template <auto function>
Ref put(PyObject* engine, PyObject* values) {
  recsys_engine* target = opened(engine);
  Arguments in(RECSYS_INVALID_DATA);
  const auto rows = in.attributes(values);
  run(function, target, rows.data(), rows.size(), sizeof(recsys_attributes));
  return none();
}

Ref remove_items(PyObject* engine, PyObject* items) {
  Arguments in;
  const auto ids = in.ids(items, "items");
  return report_of(recsys_remove_items, opened(engine), ids.data(), ids.size());
}

Ref merge_users(PyObject* engine, PyObject* users, PyObject* into) {
  Arguments in;
  const auto ids = in.ids(users, "users");
  return report_of(recsys_merge_users, opened(engine), ids.data(), ids.size(), in.id(into, "into"));
}

Ref forget_users(PyObject* engine, PyObject* users) {
  Arguments in;
  const auto ids = in.ids(users, "users");
  return report_of(recsys_forget_users, opened(engine), ids.data(), ids.size());
}

// ---- Reading back

Ref scan(PyObject* engine, PyObject* options) {
  return Cursor::make(recsys_scan, opened(engine), Arguments().json(options, "options"));
}

Ref cursor_next(PyObject* cursor, PyObject* count) {
  return report_of(recsys_cursor_next, Cursor::get(cursor), Arguments().number(count, "count"));
}

Ref backup(PyObject* engine, PyObject* path) {
  run(recsys_backup, opened(engine), Arguments().path(path));
  return none();
}

// ---- Models

Ref train(PyObject* engine, PyObject* options, PyObject* progress) {
  return Watch(progress).report(recsys_train, opened(engine), Arguments().json(options, "options"));
}

Ref evaluate(PyObject* engine, PyObject* options, PyObject* progress) {
  return Watch(progress).report(recsys_evaluate, opened(engine), nullptr, Arguments().json(options, "options"));
}

Ref evaluate_on(PyObject* engine, PyObject* test, PyObject* options, PyObject* progress) {
  return Watch(progress).report(recsys_evaluate, opened(engine), opened(test), Arguments().json(options, "options"));
}

Ref rollback(PyObject* engine, PyObject* slot) {
  return report_of(recsys_rollback, opened(engine), Arguments().id(slot, "slot"));
}

Ref drop_model(PyObject* engine, PyObject* slot) {
  run(recsys_drop_model, opened(engine), Arguments().id(slot, "slot"));
  return none();
}

Ref export_model(PyObject* engine, PyObject* options, PyObject* path) {
  Arguments in;
  run(recsys_export_model, opened(engine), in.json(options, "options"), in.path(path));
  return none();
}

Ref export_model_bytes(PyObject* engine, PyObject* options) {
  char* bytes = nullptr;
  uint64_t size = 0;
  run(recsys_export_model_bytes, opened(engine), Arguments().json(options, "options"), &bytes, &size);
  return own(PyBytes_FromStringAndSize(LibraryString(bytes).get(), static_cast<Py_ssize_t>(size)));
}

Ref import_model(PyObject* engine, PyObject* options, PyObject* path) {
  Arguments in;
  return report_of(recsys_import_model, opened(engine), in.json(options, "options"), in.path(path));
}

Ref import_model_bytes(PyObject* engine, PyObject* options, PyObject* bytes) {
  Arguments in;
  const std::byte* data = nullptr;
  uint64_t size = 0;
  in.array(bytes, "data", data, size);
  return report_of(recsys_import_model_bytes, opened(engine), in.json(options, "options"), data, size);
}

// ---- Across machines

Ref put_popularity(PyObject* engine, PyObject* values, PyObject* events) {
  recsys_engine* target = opened(engine);
  Arguments in(RECSYS_INVALID_DATA);
  const auto rows = in.attributes(values);
  run(recsys_put_popularity, target, rows.data(), rows.size(), sizeof(recsys_attributes),
      Arguments().number(events, "events"));
  return none();
}

Ref als_plan(PyObject* options) { return report_of(recsys_als_plan, Arguments().json(options, "options")); }

Ref als_solve(PyObject* plan, PyObject* step, PyObject* number, PyObject* starts, PyObject* columns,
              PyObject* confidences, PyObject* fixed, PyObject* vectors, PyObject* gram) {
  Arguments in;
  recsys_als_block block{.size = sizeof block, .step = in.number(step, "step"), .number = in.number(number, "number")};
  in.array(starts, "starts", block.starts, block.starts_count);
  in.array(columns, "columns", block.columns, block.columns_count);
  in.array(confidences, "confidences", block.confidences, block.confidences_count);
  in.array(fixed, "fixed", block.fixed, block.fixed_count);
  in.array(vectors, "vectors", block.vectors, block.vectors_count);
  in.array(gram, "gram", block.gram, block.gram_count);
  run(recsys_als_solve, in.json(plan, "plan"), &block);
  return none();
}

Ref als_store(PyObject* engine, PyObject* options, PyObject* plan, PyObject* items, PyObject* vectors) {
  Arguments in;
  const auto ids = in.ids(items, "items");
  const float* floats = nullptr;
  uint64_t count = 0;
  in.array(vectors, "vectors", floats, count);
  return report_of(recsys_als_store, opened(engine), in.json(options, "options"), in.json(plan, "plan"), ids.data(),
                   ids.size(), floats, count);
}

// ---- Queries

using OwnedResult = std::unique_ptr<recsys_result, Free<recsys_result_free>>;

/// The result of an earlier query, kept so that the next allocates nothing. The GIL guards it.
recsys_result* spare_result = nullptr;

template <auto function>
Ref ask(PyObject* engine, PyObject* user, PyObject* fields) {
  Arguments in;
  const recsys_request request = in.request(user, fields);
  recsys_result* taken = std::exchange(spare_result, nullptr);
  if (taken == nullptr) run(recsys_result_create, &taken);
  OwnedResult result(taken);
  run(function, opened(engine), &request, result.get());
  Ref answer = to_answer(*recsys_result_answer(result.get(), 0));
  if (spare_result == nullptr) spare_result = result.release();
  return answer;
}

template <auto function>
Ref ask_batch(PyObject* engine, PyObject* requests, PyObject* shared) {
  recsys_engine* target = opened(engine);
  Arguments in;
  const auto rows = in.requests(requests, shared);
  const Ref result = Result::make(recsys_result_create);
  run(function, target, rows.data(), rows.size(), sizeof(recsys_request), Result::get(result.get()));
  return own(PyTuple_Pack(2, result.get(), integer(std::ssize(rows)).get()));
}

Ref result_answer(PyObject* result, PyObject* index) {
  const recsys_answer* answer = recsys_result_answer(Result::get(result), Arguments().number(index, "index"));
  if (answer == nullptr) raise(PyExc_IndexError, "the batch has no such answer");
  return to_answer(*answer);
}

Ref result_table(PyObject* result) {
  const recsys_result& answers = *Result::get(result);
  auto stream = std::make_unique<ArrowArrayStream>();
  Ref capsule = own(PyCapsule_New(stream.get(), kStream, [](PyObject* self) {
    const std::unique_ptr<ArrowArrayStream> left(static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(self, kStream)));
    if (left->release != nullptr) left->release(left.get());
  }));
  ArrowArrayStream& filled = *stream.release();
  const WithoutGil released;
  filled = to_table(answers);
  return capsule;
}

Ref check_rules(PyObject* engine, PyObject* rules) {
  return report_of(recsys_check_rules, opened(engine), Arguments().json(rules, "rules"));
}

// ---- The module

/// The barrier between Python's calling convention and ours.
template <typename... Objects>
PyObject* enter(Ref (*function)(Objects...), PyObject* const* arguments, Py_ssize_t count) {
  try {
    if (count != sizeof...(Objects)) raise(PyExc_TypeError, "expected %zu arguments", sizeof...(Objects));
    return [&]<size_t... i>(std::index_sequence<i...>) {
      return function(arguments[i]...).release();
    }(std::index_sequence_for<Objects...>{});
  } catch (const Raised&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

template <auto function>
PyMethodDef def(const char* name) {
  const auto entry =
      +[](PyObject*, PyObject* const* arguments, Py_ssize_t count) { return enter(function, arguments, count); };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)), METH_FASTCALL, nullptr};
}

PyMethodDef functions[] = {
    def<version>("version"),
    def<open>("open"),
    def<configure>("configure"),
    def<refresh>("refresh"),
    def<describe>("describe"),
    def<add_events>("add_events"),
    def<import_begin>("import_begin"),
    def<import_append>("import_append"),
    def<import_commit>("import_commit"),
    def<import_abort>("import_abort"),
    def<import_arrow>("import_arrow"),
    def<put<recsys_put_items>>("put_items"),
    def<put<recsys_put_users>>("put_users"),
    def<remove_items>("remove_items"),
    def<merge_users>("merge_users"),
    def<forget_users>("forget_users"),
    def<scan>("scan"),
    def<cursor_next>("cursor_next"),
    def<backup>("backup"),
    def<train>("train"),
    def<evaluate>("evaluate"),
    def<evaluate_on>("evaluate_on"),
    def<rollback>("rollback"),
    def<drop_model>("drop_model"),
    def<export_model>("export_model"),
    def<export_model_bytes>("export_model_bytes"),
    def<import_model>("import_model"),
    def<import_model_bytes>("import_model_bytes"),
    def<put_popularity>("put_popularity"),
    def<als_plan>("als_plan"),
    def<als_solve>("als_solve"),
    def<als_store>("als_store"),
    def<ask<recsys_recommend>>("recommend"),
    def<ask<recsys_predict>>("predict"),
    def<ask_batch<recsys_recommend_batch>>("recommend_batch"),
    def<ask_batch<recsys_predict_batch>>("predict_batch"),
    def<result_answer>("result_answer"),
    def<result_table>("result_table"),
    def<check_rules>("check_rules"),
    {},
};

PyModuleDef definition{
    .m_base = PyModuleDef_HEAD_INIT, .m_name = "recsys._native", .m_size = -1, .m_methods = functions};

Ref create_module() {
  package = Package::load();
  return own(PyModule_Create(&definition));
}

}  // namespace
}  // namespace recsys::python

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python chooses the name.
PyMODINIT_FUNC PyInit__native() { return recsys::python::enter(recsys::python::create_module, nullptr, 0); }
