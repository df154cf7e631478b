// The parts of a training and of an answer that a host spreads over machines.

#include <nlohmann/json.hpp>

#include "api/convert.hpp"
#include "engine/popularity.hpp"
#include "engine/shipping.hpp"
#include "models/als_blocks.hpp"

using namespace recsys;
using namespace recsys::api;
using models::ials::Block;
using models::ials::Plan;

namespace {

/// An array of numbers, which may be longer than other arrays.
template <class Number>
std::span<Number> numbers(Number* array, uint64_t count, std::string_view name) {
  check_array(array, count, name, UINT32_MAX);
  return {array, count};
}

Block block_from(const recsys_als_block& given) {
  const recsys_als_block block = StructArray(&given, 1, given.size, "block")[0];
  if (block.step < RECSYS_ALS_START || block.step > RECSYS_ALS_ITEMS) {
    fail(RECSYS_INVALID_ARGUMENT, "step", "step is {}, which is none of RECSYS_ALS_*", block.step);
  }
  return {static_cast<Block::Step>(block.step - RECSYS_ALS_START),
          block.number,
          numbers(block.starts, block.starts_count, "starts"),
          numbers(block.columns, block.columns_count, "columns"),
          numbers(block.confidences, block.confidences_count, "confidences"),
          numbers(block.fixed, block.fixed_count, "fixed"),
          numbers(block.vectors, block.vectors_count, "vectors"),
          numbers(block.gram, block.gram_count, "gram")};
}

}  // namespace

recsys_status recsys_put_popularity(recsys_engine* engine, const recsys_attributes* rows, uint64_t count,
                                    uint64_t row_size, uint64_t events, recsys_error** error) {
  return guarded(error, [&] {
    with_rows(rows, count, row_size, "rows",
              [&](auto converted) { engine::put_popularity(required(engine, "engine").writer, converted, events); });
  });
}

recsys_status recsys_als_plan(const char* options, char** plan, recsys_error** error) {
  return guarded(error, [&] {
    required(cleared(plan), "plan");
    give(Plan(object_from(options, "options")).to_json(), plan);
  });
}

recsys_status recsys_als_solve(const char* plan, const recsys_als_block* block, recsys_error** error) {
  return guarded(error, [&] { Plan(object_from(plan, "plan")).solve(block_from(required(block, "block"))); });
}

recsys_status recsys_als_store(recsys_engine* engine, const char* options, const char* plan, const char* const* items,
                               uint64_t count, const float* vectors, uint64_t vectors_count, char** report,
                               recsys_error** error) {
  return guarded(error, [&] {
    cleared(report);
    const engine::Ids ids = ids_from(items, count, "items");
    give_receipt(engine::store_als(required(engine, "engine").writer, object_from(options, "options"),
                                   object_from(plan, "plan"), ids, numbers(vectors, vectors_count, "vectors")),
                 report);
  });
}
