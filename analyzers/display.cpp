#include "analyzers/display.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/causes.h"
#include "analyzers/describe.h"
#include "analyzers/identity.h"

namespace graphlint::analyzers {
namespace {

template <class T>
void add_missing(std::vector<T>& into, std::set<T>& known, const std::vector<T>& more) {
  for (const T& item : more) {
    if (known.insert(item).second) into.push_back(item);
  }
}

// Gathers the findings of one line.
class Line {
 public:
  explicit Line(Finding first)
      : shown_(std::move(first)),
        processes_(shown_.processes.begin(), shown_.processes.end()),
        nodes_(shown_.picture.nodes.begin(), shown_.picture.nodes.end()),
        buffers_(shown_.picture.stale_buffers.begin(), shown_.picture.stale_buffers.end()),
        wordings_{wording_of(shown_)} {}

  void add(const Finding& other) {
    shown_.is_crash |= other.is_crash;
    add_missing(shown_.processes, processes_, other.processes);
    if (other.level == Level::kNote && shown_.level != Level::kNote) {
      if (other.variety != shown_.variety && wordings_.insert(wording_of(other)).second)
        add_variety(fmt::format("also here, only a note: {}: {}", other.message, other.label), other);
      return;
    }
    shown_.occurrences += other.occurrences;
    shown_.tests.insert(other.tests.begin(), other.tests.end());

    const Picture& picture = other.picture;
    if (picture.graph && shown_.picture.graph && picture.graph->info == shown_.picture.graph->info &&
        !picture.stale_buffers.empty()) {
      add_missing(shown_.picture.nodes, nodes_, picture.nodes);
      add_missing(shown_.picture.stale_buffers, buffers_, picture.stale_buffers);
    }
    if (!wordings_.insert(wording_of(other)).second) return;
    ++shown_.faults;
    if (other.variety != shown_.variety)
      return add_variety(fmt::format("also here: {}; {}", other.label, other.help), other);
    if (named_.size() >= kMostNamed) return static_cast<void>(++unnamed_);
    const bool has_own_label = other.label != shown_.label || other.details.empty();
    named_.push_back(has_own_label ? Detail{"also here: " + other.label, other.buffer}
                                   : Detail{"also: " + other.details.front().text, other.details.front().call});
  }

  Finding take() {
    shown_.details.insert(shown_.details.end(), named_.begin(), named_.end());
    shown_.details.insert(shown_.details.end(), varieties_.begin(), varieties_.end());
    if (unnamed_ != 0) shown_.details.push_back({fmt::format("and {} at this line", count_of(unnamed_, "more fault"))});
    return std::move(shown_);
  }

 private:
  static constexpr std::uint64_t kMostNamed = 2;

  void add_variety(std::string text, const Finding& other) {
    varieties_.push_back({std::move(text)});
    varieties_.insert(varieties_.end(), other.details.begin(), other.details.end());
  }

  static std::string wording_of(const Finding& finding) {
    std::string wording = finding.buffer.stack != nullptr ? place_key(finding.buffer) : "";
    for (const model::Kernel* kernel : finding.kernels) wording += '\n' + name_of(*kernel);
    return wording.append(finding.variety);
  }

  Finding shown_;
  std::set<model::ProcessName> processes_;
  std::set<model::NodeId> nodes_;
  std::set<std::uint64_t> buffers_;
  std::set<std::string> wordings_;
  std::vector<Detail> named_, varieties_;
  std::uint64_t unnamed_ = 0;
};

}  // namespace

std::vector<Finding> merge_by_line(std::vector<Finding> findings) {
  std::map<std::string, std::size_t> positions;
  std::vector<std::vector<Finding*>> groups;
  for (Finding& finding : findings) {
    const auto [position, is_new] = positions.try_emplace(line_key(finding), groups.size());
    (is_new ? groups.emplace_back() : groups[position->second]).push_back(&finding);
  }
  std::vector<Finding> merged;
  for (const std::vector<Finding*>& group : groups) {
    Finding* first = *std::ranges::max_element(group, {}, &Finding::level);
    Line line(std::move(*first));
    for (const Finding* other : group) {
      if (other != first) line.add(*other);
    }
    merged.push_back(line.take());
  }
  return merged;
}

std::vector<Finding> shown_by_default(std::vector<Finding> findings) {
  hide_explained(findings);
  return merge_by_line(std::move(findings));
}

}  // namespace graphlint::analyzers
