// Where the program is: the present event's thread, context and serial, and the symbols that events refer to.
#pragma once

#include <cstdint>
#include <vector>

#include "model/symbols.h"
#include "model/timeline.h"

namespace graphlint::model {

class Calls {
 public:
  Calls(Symbols& symbols, const UserCode& user_code) : symbols_(symbols), user_code_(user_code) {}

  void begin_event() { ++serial_; }

  void on(const events::Switched& switched) { place_ = {switched.thread, switched.context}; }
  void on(const events::NameDefined& name) { symbols_.define(name); }
  void on(const events::FrameDefined& frame) { symbols_.define(frame, user_code_); }
  void on(const events::StackDefined& stack) { symbols_.define(stack); }
  void on(const events::KernelDefined& kernel) { symbols_.define(kernel); }
  void on(const events::OperatorDefined& op) { symbols_.define(op); }
  void on(const events::LayoutDefined& layout) { symbols_.define(layout); }
  void on(const events::ContextDefined& context) { contexts_.push_back(context); }

  [[nodiscard]] Call resolve(events::Call logged) const {
    return {symbols_.find(logged.name), symbols_.find(logged.stack), serial_};
  }
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  [[nodiscard]] Timeline::Place place() const { return place_; }
  [[nodiscard]] events::ThreadId thread() const { return place_.thread; }

  // Null if the thread has none.
  [[nodiscard]] const events::ContextDefined* context() const {
    const std::size_t index = static_cast<std::size_t>(place_.context) - 1;
    return index < contexts_.size() ? &contexts_[index] : nullptr;
  }

 private:
  Symbols& symbols_;
  const UserCode& user_code_;
  std::uint64_t serial_ = 0;
  Timeline::Place place_;
  std::vector<events::ContextDefined> contexts_;
};

}  // namespace graphlint::model
