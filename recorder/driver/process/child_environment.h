// What a child needs in its environment to be recorded, whatever its parent has removed. Nothing here allocates, so
// it is safe after vfork.
#pragma once

#include <cstddef>
#include <span>

namespace graphlint::recorder {

// Before the program runs, and can change its environment.
void remember_job_environment();

// False if the loader would complain about the recorder instead of loading it.
bool is_recorder_in_reach();

class ChildEnvironment {
 public:
  explicit ChildEnvironment(char* const* given);

  // The room that the next call needs, aligned for pointers. 0 if nothing is missing.
  [[nodiscard]] std::size_t bytes_needed() const;

  // The whole environment, which begins with the entries that were added or replaced.
  struct Completed {
    char* const* all;
    std::span<char* const> changes;
  };
  Completed complete(void* room) const;

 private:
  char* const* given_;
  std::size_t count_ = 0, missing_ = 0, text_bytes_ = 0;
};

}  // namespace graphlint::recorder
