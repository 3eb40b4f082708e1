#include "trace/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "trace/error.h"

namespace graphlint::trace {
namespace fs = std::filesystem;

InputFile::InputFile(const Path& path, Path name)
    : InputFile(Handle(std::fopen(path.c_str(), "rbe")), std::move(name)) {}

InputFile::InputFile(Handle file, Path name) : path_(std::move(name)), file_(std::move(file)) {
  if (!file_) throw Error(fmt::format("cannot read {}: {}", path_.string(), std::strerror(errno)));
}

std::optional<InputFile> InputFile::open_if_there(const Path& path) {
  Handle file(std::fopen(path.c_str(), "rbe"));
  if (!file && errno == ENOENT) return std::nullopt;
  return InputFile(std::move(file), path);
}

void InputFile::seek(std::uint64_t offset) {
  if (fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0)
    throw Error(fmt::format("cannot read {}: {}", path_.string(), std::strerror(errno)));
}

std::span<const std::uint8_t> InputFile::read(std::span<std::uint8_t> buffer) {
  const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file_.get());
  if (std::ferror(file_.get()) != 0)
    throw Error(fmt::format("cannot read {}: {}", path_.string(), std::strerror(errno)));
  return buffer.first(size);
}

std::string read_file(const Path& path, std::size_t limit) {
  InputFile file(path);
  std::string content;
  std::array<std::uint8_t, 1 << 16> buffer{};
  while (content.size() < limit) {
    const auto chunk = file.read(std::span(buffer).first(std::min(buffer.size(), limit - content.size())));
    if (chunk.empty()) break;
    content.append(chunk.begin(), chunk.end());
  }
  return content;
}

OutputFile::OutputFile(Path path) : path_(std::move(path)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (path_ == "-") {
    std::fflush(stdout);
    file_.reset(fdopen(dup(STDOUT_FILENO), "w"));
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_.reset(std::fopen(path_.c_str(), "we"));
  } else if (!fs::exists(status) || access(path_.c_str(), W_OK) == 0) {
    target_ = fs::exists(status) ? fs::canonical(path_) : path_;  // a symbolic link stays one
    // Process ids repeat across containers and machines that share a folder.
    int number = getpid();
    do {
      temporary_ = fmt::format("{}.{}.tmp", target_.string(), number++);
      file_.reset(std::fopen(temporary_.c_str(), "wxe"));
    } while (!file_ && errno == EEXIST);
  }
  if (!file_) fail();
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_unless_reader_left();
}

void OutputFile::overwrite_at(long offset, std::string_view bytes) {
  if (std::fflush(file_.get()) != 0) fail();
  if (!temporary_.empty() && std::fseek(file_.get(), offset, SEEK_SET) == 0) write(bytes);
}

void OutputFile::commit() {
  if (std::fclose(file_.release()) != 0) fail_unless_reader_left();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const { throw Error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno))); }

void OutputFile::fail_unless_reader_left() const {
  if (errno != EPIPE || (path_.native() != "-" && path_.native() != "/dev/stdout")) fail();
}

bool is_unfinished_output(const Path& path) {
  const std::string number = path.stem().extension().string();
  return path.extension() == ".tmp" && number.size() > 1 &&
         number.find_first_not_of("0123456789", 1) == std::string::npos;
}

void write_file(const Path& path, std::string_view content) {
  OutputFile file(path);
  file.write(content);
  file.commit();
}

void require_writable(const Path& path) {
  std::error_code ignored;
  if (!fs::is_fifo(path, ignored)) OutputFile{path};  // opening a pipe would wait for its reader, and then end it
}

}  // namespace graphlint::trace
