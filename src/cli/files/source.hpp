#pragma once

#include <cstdint>
#include <cstdio>
#include <string>

#include "cli/errors.hpp"
#include "cli/handle.hpp"

namespace recsys::cli {

// A file that can be read many times over. Standard input ("-") and pipes are first copied to a temporary file.
class Source {
 public:
  explicit Source(const std::string& path);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }

  // A descriptor at the start of the file, for the caller to close. It shares its position with earlier ones.
  int reopen() const;

  DataError error(std::string_view message) const;
  DataError error(std::uint64_t line, std::string_view message) const;

 private:
  static void close(std::FILE* file) { std::fclose(file); }
  using File = Handle<std::FILE, close>;

  File copy_to_temporary_file(std::FILE* stream) const;
  void require(bool succeeded) const;

  std::string name_;
  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace recsys::cli
