#include "trace/events/raw_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <utility>

namespace graphlint::events {
namespace {

constexpr std::uint64_t kSmallestWindow = 64 << 10;  // a multiple of every page size
constexpr std::uint64_t kLargestWindow = 1 << 20;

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
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return false;
  close(file);
  path_ = std::move(path);
  size_cap_ = size_cap;
  header_ = static_cast<FileHeader*>(map_reserved(path_.c_str(), 0, sizeof(FileHeader)));
  if (header_ == nullptr) return false;
  *header_ = FileHeader{.magic = kRawLogMagic};
  position_ = sizeof(FileHeader);
  return true;
}

bool RawLogWriter::append(Bytes record) {
  if (stopped_) return false;
  if (position_ + record.size() > size_cap_ || record.size() > kMaxRecordBytes)
    return stop(ProcessEnded::How::kSizeCap);
  if (position_ + record.size() > window_end_ && !map_window(record.size())) {
    return stop(ProcessEnded::How::kWriteFailed);
  }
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

bool RawLogWriter::map_window(std::size_t bytes_needed) {
  const std::uint64_t begin = position_ / kSmallestWindow * kSmallestWindow;
  const std::uint64_t end =
      round_up(position_ + std::max<std::uint64_t>(bytes_needed, std::min(position_, kLargestWindow)));
  void* window = map_reserved(path_.c_str(), begin, end - begin);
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
