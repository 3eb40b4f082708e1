#include "trace/events/raw_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <utility>

namespace graphlint::events {
namespace {

constexpr std::uint64_t kSmallestWindow = 64 << 10;  // a multiple of every page size
constexpr std::uint64_t kLargestWindow = 1 << 20;
constexpr std::size_t kLongestSuffix = 24;

std::uint64_t round_up(std::uint64_t bytes) {
  return (bytes + kSmallestWindow - 1) / kSmallestWindow * kSmallestWindow;
}

// Growing a file past RLIMIT_FSIZE would kill the program with SIGXFSZ.
bool within_file_size_limit(std::uint64_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return true;
  errno = EFBIG;
  return false;
}

void write_header_byte(const char* path, std::size_t offset, std::uint8_t value) {
  const int file = within_file_size_limit(sizeof(FileHeader)) ? open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW) : -1;
  if (file < 0) return;
  std::ignore = pwrite(file, &value, 1, static_cast<off_t>(offset));
  close(file);
}

bool create_empty(const char* path) {
  const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0) close(file);
  return file >= 0;
}

}  // namespace

// Reserves the disk space first: a store to a mapped hole on a full disk would be a SIGBUS.
void* map_reserved(const char* path, std::uint64_t offset, std::uint64_t bytes) {
  if (!within_file_size_limit(offset + bytes)) return nullptr;
  const int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return nullptr;
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(file, static_cast<off_t>(offset), static_cast<off_t>(bytes));
  void* mapping = error != 0
                      ? MAP_FAILED
                      : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
  if (error == 0) error = errno;
  close(file);
  errno = error;
  return mapping == MAP_FAILED ? nullptr : mapping;
}

RawLogWriter::~RawLogWriter() {
  if (window_ != nullptr) munmap(window_, window_end_ - window_begin_);
  if (header_ != nullptr) munmap(header_, sizeof(FileHeader));
}

bool RawLogWriter::create(std::string path, std::uint64_t size_cap) {
  if (!create_empty(path.c_str())) return false;
  path_ = std::move(path);
  name_length_ = path_.size();
  path_.reserve(name_length_ + kLongestSuffix);  // so that appending never allocates
  size_cap_ = size_cap;
  header_ = static_cast<FileHeader*>(map_reserved(path_.c_str(), 0, sizeof(FileHeader)));
  if (header_ == nullptr) return false;
  *header_ = FileHeader{.magic = kRawLogMagic};
  position_ = sizeof(FileHeader);
  return true;
}

bool RawLogWriter::append(Bytes record) {
  if (stopped_) return false;
  const std::uint64_t end = position_ + record.size();
  if ((end >= window_end_ || earlier_bytes_ + end > size_cap_) && !make_room(record.size())) return false;
  // A zero length ends the log, so writing the first byte last makes the record appear whole or not at all.
  std::uint8_t* place = window_ + (position_ - window_begin_);
  std::memcpy(place + 1, record.data() + 1, record.size() - 1);
  std::atomic_ref(*place).store(record[0], std::memory_order_release);
  position_ += record.size();
  return true;
}

void RawLogWriter::mark_finished() {
  if (header_ != nullptr && header_->ending == ProcessEnded::How::kCutOff)
    header_->ending = ProcessEnded::How::kFinished;
}

bool RawLogWriter::make_room(std::size_t bytes) {
  const auto is_over_cap = [&] { return earlier_bytes_ + position_ + bytes > size_cap_; };
  if (part_ != 0 && is_over_cap()) measure_earlier_parts();  // they may have been packed since
  if (is_over_cap() || bytes > kMaxRecordBytes) return stop(ProcessEnded::How::kSizeCap);
  if (position_ + bytes < window_end_) return true;
  const bool has_part = position_ < kPartBytes || begin_next_part();
  return (has_part && map_window(bytes + 1)) || stop(ProcessEnded::How::kWriteFailed);
}

// A part is complete before the next one exists. Truncating it also sends it to a network file system's server.
bool RawLogWriter::begin_next_part() {
  header_->version = kVersionWithParts;
  if (truncate(path_of_part(part_), static_cast<off_t>(position_)) != 0) return false;
  munmap(std::exchange(window_, nullptr), window_end_ - window_begin_);
  earlier_bytes_ += std::exchange(position_, 0);
  return create_empty(path_of_part(++part_));
}

void RawLogWriter::measure_earlier_parts() {
  while (oldest_unpacked_ < part_ && access(path_of_part(oldest_unpacked_), F_OK) != 0) ++oldest_unpacked_;
  earlier_bytes_ = (1 + part_ - oldest_unpacked_) * kPartBytes;
  if (struct stat packed{}; stat(path_with(kPackedSuffix), &packed) == 0)
    earlier_bytes_ += static_cast<std::uint64_t>(packed.st_size);
}

const char* RawLogWriter::path_with(std::string_view suffix) {
  path_.resize(name_length_);
  return path_.append(suffix).c_str();
}

const char* RawLogWriter::path_of_part(std::uint64_t part) {
  std::array<char, kLongestSuffix> suffix{'.'};
  std::to_chars(&suffix[1], &suffix.back(), part);
  return path_with(part != 0 ? suffix.data() : "");
}

bool RawLogWriter::map_window(std::size_t bytes_needed) {
  const std::uint64_t begin = position_ / kSmallestWindow * kSmallestWindow;
  const std::uint64_t ahead = std::min(earlier_bytes_ + position_, kLargestWindow);
  const std::uint64_t end = round_up(position_ + std::max<std::uint64_t>(bytes_needed, ahead));
  void* window = map_reserved(path_of_part(part_), begin, end - begin);
  if (window == nullptr) return false;
  if (window_ != nullptr) munmap(window_, window_end_ - window_begin_);
  // One call is cheaper than a fault for every page. An older kernel refuses it, and takes the faults.
  constexpr int kPopulateWrite = 23;
  madvise(window, end - begin, kPopulateWrite);
  window_ = static_cast<std::uint8_t*>(window);
  window_begin_ = begin;
  window_end_ = end;
  return true;
}

bool RawLogWriter::stop(ProcessEnded::How why) {
  stopped_ = true;
  header_->ending = why;
  return false;
}

bool mark_raw_log_finished(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return false;
  FileHeader header;
  if (pread(file, &header, sizeof header, 0) == sizeof header && header.ending == ProcessEnded::How::kCutOff)
    write_header_byte(path, offsetof(FileHeader, ending), static_cast<std::uint8_t>(ProcessEnded::How::kFinished));
  close(file);
  return true;
}

void mark_raw_log_asked_to_stop(const char* path) {
  write_header_byte(path, offsetof(FileHeader, was_asked_to_stop), 1);
}

void mark_raw_log_died_otherwise(const char* path) { write_header_byte(path, offsetof(FileHeader, died_otherwise), 1); }

}  // namespace graphlint::events
