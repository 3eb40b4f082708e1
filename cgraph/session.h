// Ownership of Graphviz's objects. Its libraries keep their state in globals, so one session runs at a time.
#pragma once

#include <graphviz/cgraph.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace graphlint::cgraph {

struct GraphCloser {
  void operator()(Agraph_t* graph) const { agclose(graph); }
};
using OwnedGraph = std::unique_ptr<Agraph_t, GraphCloser>;

// Must outlive every Graphviz object. It keeps the library's messages off the terminal.
class Session {
 public:
  Session();

 private:
  std::lock_guard<std::mutex> lock_;
};

// The first line of this session's last error. Empty if there was none, or cgraph had no temporary file to keep it in.
std::string last_error();

// Older versions take `char*` for text that they never change.
inline char* c_text(const char* text) { return const_cast<char*>(text); }

// Empty if the graph, node or edge lacks it.
std::string_view attribute(void* object, const char* name);

}  // namespace graphlint::cgraph
