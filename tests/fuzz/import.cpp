// The input is a file for `recsys import`, after two bytes that choose what its rows are and which flags are given.

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/files/attribute_file.hpp"
#include "cli/files/event_file.hpp"
#include "support/scratch.hpp"
#include "target.hpp"

namespace recsys::test {
namespace {

enum Rows : uint8_t { kEvents, kItems, kUsers, kKindsOfRows };

const std::vector<cli::FileOptions> kFlags{
    {},
    {.columns = "user,item,rating,time", .delimiter = "::"},
    {.columns = "user=Buyer,item=Article", .type = "purchase", .negative_type = "return", .order_by = "Line"},
    {.encoding = "windows-1252", .decimal = ",", .nulls = {"-"}, .skip = 1},
    {.encoding = "utf-16"},
    {.no_quotes = true, .exact_ids = true, .date_format = "%d.%m.%Y %H:%M"},
    {.lists = {"colours"}, .strings = {"code"}},
};

void ignore_progress(std::string_view, double) {}

/// Returns how many rows it has read.
uint64_t load(const Engine& engine, const std::string& path, Rows rows, const cli::FileOptions& flags) {
  if (rows != kEvents) {
    cli::AttributeFile file(path, rows == kItems ? Field::kItem : Field::kUser, flags, ignore_progress);
    file.read([&](std::span<const recsys_attributes> all) {
      cli::call(rows == kItems ? recsys_put_items : recsys_put_users, engine.get(), all.data(), all.size(),
                sizeof all[0]);
    });
    return file.reading().rows;
  }
  cli::EventFile file(path, flags, ignore_progress);
  recsys_import* begun = nullptr;
  cli::call(recsys_import_begin, engine.get(), nullptr, &begun);
  cli::Handle<recsys_import, recsys_import_abort> import(begun);
  file.read([&](std::span<const recsys_event> some) {
    cli::call(recsys_import_append, begun, some.data(), some.size(), sizeof some[0]);
  });
  cli::call(recsys_import_commit, import.release(), nullptr);
  return file.reading().rows;
}

void read(std::string_view input) {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  const auto rows = static_cast<Rows>(pop_byte(input) % kKindsOfRows);
  const cli::FileOptions& flags = kFlags[pop_byte(input) % kFlags.size()];
  write_file(path, std::string(input));

  const Engine engine("", {{"threads", 1}});
  uint64_t loaded = 0;
  try {
    loaded = load(engine, path, rows, flags);
  } catch (const cli::LibraryError& error) {
    check_refusal(error.status, error.what());
  } catch (const cli::DataError&) {   // NOLINT(bugprone-empty-catch): a refusal.
  } catch (const cli::UsageError&) {  // NOLINT(bugprone-empty-catch)
  }
  // Rows of attributes may repeat an id.
  const size_t stored = engine.scan({{"what", std::array{"events", "items", "users"}[rows]}}).size();
  if (rows == kEvents ? stored != loaded : stored > loaded) throw std::logic_error("not all the rows, nor none");
}

std::string gzipped(const std::string& text) {
  const Scratch scratch;
  gzFile file = gzopen(scratch.path().c_str(), "wb");
  gzputs(file, text.c_str());
  gzclose(file);
  return read_file(scratch.path());
}

std::string in_utf16(const std::string& ascii) {
  std::string wide = "\xFF\xFE";
  for (const char letter : ascii) wide += {letter, '\0'};
  return wide;
}

std::vector<std::string> seeds() {
  const auto file = [](Rows rows, char flags, const std::string& content) {
    return std::string{static_cast<char>(rows), flags} + content;
  };
  const std::string ratings = "userId,movieId,rating,timestamp\r\n1,10.0,4.5,964982703\r\n2,11.0,0.5,964982931\r\n";
  return {
      file(kEvents, 0, ratings),
      file(kEvents, 0, gzipped(ratings)),
      file(kEvents, 4, in_utf16(ratings)),
      file(kEvents, 0,
           "\xEF\xBB\xBFuser\tsession\titem\ttype\ttime\ttext\nNA\ts\ta\tview\t2020-02-29T23:59:59.5+01:"
           "00\t\"x\n\"\"y\"\n"),
      file(kEvents, 0,
           R"({"reviewerID": "u", "asin": 17, "overall": 5, "unixReviewTime": 1.4e12, "text": "\u00e9"})"
           "\n"
           R"({"reviewerID": "v", "asin": "b", "context": {"device": "phone"}, "more": [1, {"a": null}]})"),
      file(kEvents, 0, "user;item;value;date\nu;a;1,5;31/12/2019\nv;b;2;01/02/2020 3:04 PM\n"),
      file(kEvents, 1, "1::1193::5::978300760\n1::661::3::978302109\n"),
      file(kEvents, 2,
           "Buyer,Article,Quantity,Line,time\n17850.0,85123A,6,2,12/1/2010 8:26\n17850.0,D,-1,1,12/1/2010 8:26\n"),
      file(kEvents, 3, "a title\nuser|item|value\nJos\xE9|a|1.000,5\nu|b|-\n"),
      file(kEvents, 5, "user,item,time\n\"u,1.0,02.03.2021 10:00\n"),
      file(kItems, 0, "movieId,title,genres,year,new\n1,\"Toy, Story\",Animation|Comedy,1995,true\n2,,,,false\n"),
      file(kItems, 6, "id,colours,code\na,red|blue,007\n"),
      file(kUsers, 0, R"({"id": "u", "tags": ["a", "b"], "age": 30, "home": {"town": "x"}, "vip": true})"),
  };
}

}  // namespace

const Target kImportTarget{read, seeds};

}  // namespace recsys::test
