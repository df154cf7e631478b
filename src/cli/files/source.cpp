#include "cli/files/source.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace recsys::cli {

Source::Source(const std::string& path) : name_(path == "-" ? "standard input" : path) {
  file_ = path == "-" ? copy_to_temporary_file(stdin) : File(std::fopen(path.c_str(), "rb"));
  struct stat status{};
  require(file_ && fstat(fileno(file_.get()), &status) == 0);
  if (!S_ISREG(status.st_mode)) file_ = copy_to_temporary_file(file_.get());
  size_ = lseek(fileno(file_.get()), 0, SEEK_END);
}

int Source::reopen() const {
  const int descriptor = dup(fileno(file_.get()));
  require(descriptor >= 0 && lseek(descriptor, 0, SEEK_SET) == 0);
  return descriptor;
}

DataError Source::error(std::string_view message) const { return DataError(fmt::format("{}: {}", name_, message)); }

DataError Source::error(std::uint64_t line, std::string_view message) const {
  return DataError(fmt::format("{}, line {}: {}", name_, line, message));
}

Source::File Source::copy_to_temporary_file(std::FILE* stream) const {
  File copy(std::tmpfile());
  require(copy != nullptr);
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), stream)) {
    require(std::fwrite(block.data(), 1, size, copy.get()) == size);
  }
  require(!std::ferror(stream) && std::fflush(copy.get()) == 0);
  return copy;
}

void Source::require(bool succeeded) const {
  if (!succeeded) throw error(std::strerror(errno));
}

}  // namespace recsys::cli
