#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// Files beside the database: backups and exported models.
namespace recsys::store {

/// A file that is private to its owner, and appears at its path only once it is whole and on disk.
class NewFile {
 public:
  /// What may be at the path already. A database never may.
  enum Over { kNowhere, kOverPlainFile };

  NewFile(const std::string& path, Over over);
  NewFile(const NewFile&) = delete;
  ~NewFile();

  /// Fill it either way.
  void write(std::string_view bytes);
  std::string_view temporary_path() const { return temporary_; }

  void commit();

 private:
  std::string name_;
  std::filesystem::path target_;
  std::string temporary_;
  int descriptor_ = -1;
};

/// Reads up to `most` bytes from the start of a file that is not an open database.
std::string read_plain_file(const std::string& path, size_t most);

}  // namespace recsys::store
