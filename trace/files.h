// Files that fail with a message naming the path and the cause.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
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
  explicit InputFile(const Path& path) : InputFile(path, path) {}
  // Messages call it `name`.
  InputFile(const Path& path, Path name);

  // For a file that another process may delete at any time.
  static std::optional<InputFile> open_if_there(const Path& path);

  [[nodiscard]] const Path& path() const { return path_; }

  void seek(std::uint64_t offset);

  // Fills the buffer, unless the file ends first.
  std::span<const std::uint8_t> read(std::span<std::uint8_t> buffer);

 private:
  using Handle = std::unique_ptr<std::FILE, FileCloser>;

  InputFile(Handle file, Path name);

  Path path_;
  Handle file_;
};

// At most `limit` bytes from the file's start.
std::string read_file(const Path& path, std::size_t limit = SIZE_MAX);

// Appears under its name only when committed, so that a failure leaves the previous file whole.
// "-" is standard output, whose reader may leave early, as `head` does. Devices and pipes are written in place.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void overwrite_at(long offset, std::string_view bytes);
  void commit();

  // Before commit, for a regular file. Reads what is then committed, even once another writer has replaced that.
  [[nodiscard]] InputFile open_for_reading() const { return {temporary_, path_}; }

 private:
  [[noreturn]] void fail() const;
  void fail_unless_reader_left() const;

  Path path_, target_, temporary_;
  std::unique_ptr<std::FILE, FileCloser> file_;
};

// By its name: what an OutputFile leaves behind if its process is killed.
bool is_unfinished_output(const Path& path);

void write_file(const Path& path, std::string_view content);

// Throws what writing the file would throw, before a long run is spent on its content.
void require_writable(const Path& path);

}  // namespace graphlint::trace
