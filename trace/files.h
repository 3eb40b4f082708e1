// Files that fail with a message naming the path and the cause.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace graphlint::trace {

using Path = std::filesystem::path;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

class InputFile {
 public:
  explicit InputFile(Path path);

  // Fills the buffer, unless the file ends first.
  std::span<const std::uint8_t> read(std::span<std::uint8_t> buffer);

 private:
  Path path_;
  std::unique_ptr<std::FILE, FileCloser> file_;
};

// At most `limit` bytes from the file's start.
std::string read_file(const Path& path, std::size_t limit = SIZE_MAX);

// Appears under its name only when committed, so that a failure leaves the previous file whole.
// "-" is standard output; devices and pipes are written in place.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void overwrite_at(long offset, std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  Path path_, target_, temporary_;
  std::unique_ptr<std::FILE, FileCloser> file_;
};

void write_file(const Path& path, std::string_view content);

// Throws what writing the file would throw, before a long run is spent on its content.
void require_writable(const Path& path);

}  // namespace graphlint::trace
