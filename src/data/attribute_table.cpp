#include "data/attribute_table.hpp"

#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/immortal.hpp"
#include "data/column.hpp"

namespace recsys::data {

/// Shared by all the snapshots in which its page is the same.
struct AttributeTable::Columns {
  static constexpr size_t kMost = 64;

  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const Column>, std::less<>> by_name;
};

std::shared_ptr<const Column> AttributeTable::column(size_t page, std::string_view name) const {
  static const auto& empty = immortal(std::make_shared<const Column>());
  Columns* const columns = pages_[page].columns.get();
  if (columns == nullptr) return empty;
  const std::scoped_lock lock(columns->mutex);
  if (const auto found = columns->by_name.find(name); found != columns->by_name.end()) return found->second;
  if (columns->by_name.size() == Columns::kMost) columns->by_name.clear();
  return columns->by_name.emplace(name, std::make_shared<const Column>(*this, page, name)).first->second;
}

void AttributeTable::put(uint32_t number, const Json& changes) {
  std::shared_ptr<const Json>& stored = objects_.edit(number);
  if (!stored) ++put_count_;
  Json merged = stored ? *stored : Json::object();
  merged.merge_patch(changes);
  stored = std::make_shared<const Json>(std::move(merged));
  descriptions_.put(number, *stored);
  pages_.edit(number / kPageSize) = {stamp_ = new_stamp(), std::make_shared<Columns>()};
}

void AttributeTable::erase(uint32_t number) {
  if (!objects_[number]) return;
  objects_.edit(number) = std::make_shared<const Json>(Json::object());
  put(number, Json::object());  // Clears the terms and the columns.
  objects_.edit(number) = nullptr;
  --put_count_;
}

void AttributeTable::seal() {
  objects_.seal();
  pages_.seal();
  descriptions_.seal();
}

}  // namespace recsys::data
