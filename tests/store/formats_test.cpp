#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/random.hpp"
#include "store/packing.hpp"
#include "store/safetensors.hpp"
#include "support/property.hpp"

namespace recsys::test {
namespace {

using data::Event;

auto fields(const Event& event) {
  return std::tuple(std::bit_cast<uint64_t>(event.time), event.user, event.session, event.item, event.type,
                    event.flags);
}

std::string image_of(const store::Weights& weights) {
  std::string image;
  store::write_image(weights, [](std::string_view) { return true; }, [&](std::string_view chunk) { image += chunk; });
  return image;
}

store::Weights read_image(std::string_view image) {
  store::Weights weights;
  store::ImageReader reader(weights);
  reader.read(image);
  reader.finish();
  return weights;
}

}  // namespace

TEST_CASE("a block of events unpacks to the same bits") {
  check_property(200, [] {
    Random random(*rc::gen::arbitrary<uint64_t>());
    const uint32_t range = *rc::gen::element(1U, 2U, 255U, 257U, 70000U, UINT32_MAX);
    const auto id = [&] { return random.below(range) - random.below(2); };  // -1 is "none".
    const auto amount = [&] {
      return range > 1000 ? std::bit_cast<double>(random.bits())
             : range == 2 ? data::kUntimed
                          : 1e9 + random.below(range);
    };
    data::EventBlock block{.names = "names", .text = "text"};
    block.events.resize(*rc::gen::inRange(1, 300));
    for (Event& event : block.events) {
      event = {amount(),
               data::UserId{id()},
               data::SessionId{id()},
               data::ItemId{id()},
               static_cast<data::TypeId>(id()),
               static_cast<uint16_t>(random.below(Event::kStoredFlags + 1))};
      if (event.has(Event::kHasValue)) block.values.push_back(random.normal());
      if (event.has(Event::kHasRating)) block.ratings.push_back(random.below(10) / 2.0);
    }

    store::Record record = store::pack(block);
    data::EventBlock unpacked;
    store::unpack(record, unpacked);
    RC_ASSERT(std::ranges::equal(block.events, unpacked.events, {}, fields, fields));
    RC_ASSERT(std::tie(block.names, block.text, block.values, block.ratings) ==
              std::tie(unpacked.names, unpacked.text, unpacked.values, unpacked.ratings));
    record.numbers.resize(random.below(record.numbers.size()));
    RC_ASSERT_THROWS_AS(store::unpack(record, unpacked), Error);
  });
}

TEST_CASE("weights are written in the safetensors layout") {
  store::Weights weights;
  weights.put_values("b", std::vector<float>{1, 2});
  weights.put_values("a", std::string("xyz"));
  const std::string image = image_of(weights);
  uint64_t header_size = 0;
  std::memcpy(&header_size, image.data(), sizeof header_size);
  CHECK(nlohmann::json::parse(image.substr(8, header_size)) == R"({
      "a": {"dtype": "U8", "shape": [3, 1], "data_offsets": [8, 11]},
      "b": {"dtype": "F32", "shape": [2, 1], "data_offsets": [0, 8]}})"_json);
  CHECK(image.substr(8 + header_size) == std::string("\0\0\x80\x3F\0\0\0\x40xyz", 11));

  CHECK(read_image(image).values("b")[1] == 2);
  CHECK_THROWS_AS(read_image(image).values("b", 3), Error);
  CHECK_THROWS_AS(read_image(image).values("a"), Error);
  CHECK_THROWS_AS(read_image(image + "!"), Error);
  for (size_t size = 0; size < image.size(); ++size) CHECK_THROWS_AS(read_image(image.substr(0, size)), Error);
}

TEST_CASE("weights larger than a chunk are read back whole") {
  store::Weights weights;
  compute::Matrix<uint32_t> large(2500, 1000);
  std::iota(large.flat().begin(), large.flat().end(), 0);
  weights.put("large", std::move(large));
  weights.put("empty", compute::Matrix<float>(0, 16));
  weights.put_values("small", std::vector<double>{0.5});

  store::Weights copy;
  store::ImageReader reader(copy);
  int chunks = 0;
  store::write_image(
      weights, [](std::string_view) { return true; },
      [&](std::string_view chunk) {
        reader.read(chunk);
        ++chunks;
      });
  reader.finish();
  CHECK(chunks > 2);
  CHECK((image_of(copy) == image_of(weights)));
}

}  // namespace recsys::test
