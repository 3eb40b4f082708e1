// Every action of one process that has fingerprints, in order, as small as a million of them need to be.
#pragma once

#include <boost/container/deque.hpp>
#include <deque>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzers/address_map.h"
#include "analyzers/scalars.h"
#include "model/reading.h"

namespace graphlint::analyzers {

class RunLog {
 public:
  using Index = std::uint32_t;
  static constexpr Index kNone = UINT32_MAX;

  // What is the same whenever a call is made alike, and at every launch of a node.
  struct Site {
    enum class Transfer : std::uint8_t { kNone, kUpload, kDownload, kOnDevice };

    model::Worker worker;
    std::vector<Scalar> scalars;
    events::Dim3 grid;
    std::uint32_t threads_in_block = 0;
    Index what = 0;   // the operator or kernel, with its module; an index into names()
    Index where = 0;  // that, with its line
    Transfer transfer{};
    bool is_operator = false, is_random = false;
  };

  // What is the same in many operands.
  struct Form {
    const model::Layout* layout = nullptr;  // null for an input that the probe left out
    std::uint64_t row_size = 0;
    model::OperandValues::Role role{};
    std::uint32_t argument = 0;
    bool is_whole = false;   // the action touches all of it
    bool reads_old = false;  // of an output
    bool is_weight = false;
    std::uint64_t buffer_size = 0;
    const model::Stack* buffer_made = nullptr;
    const std::string* buffer_name = nullptr;

    [[nodiscard]] bool is_output() const { return role != model::OperandValues::Role::kRead; }
    [[nodiscard]] bool depends_on_old() const { return !is_output() || reads_old || !is_whole; }
    bool operator==(const Form&) const = default;

    struct Hash {
      std::size_t operator()(const Form& form) const;
    };
  };

  struct Value {
    model::Address address = 0;
    const Form* form = nullptr;
    Index item = 0;
    Index rows = kNone, rows_before = kNone;  // the first of each; an output's earlier ones are not always known
    Index first_source = 0;
    std::uint32_t offset = 0;  // in its buffer
    std::uint8_t source_count = 0;
  };

  struct Item {
    const Site* site = nullptr;
    Index first_value = 0;
    Index launch = kNone;
  };

  struct Launch {
    model::Launched launched;
    Index begin = 0, end = 0;  // its items
  };

  void add(const model::Reading& reading);

  [[nodiscard]] Index size() const { return static_cast<Index>(items_.size()); }
  [[nodiscard]] const Item& item(Index index) const { return items_[index]; }
  [[nodiscard]] const Site& site(Index index) const { return *items_[index].site; }
  [[nodiscard]] bool is_node(Index index) const { return index != kNone && items_[index].launch != kNone; }
  [[nodiscard]] const std::deque<Launch>& launches() const { return launches_; }
  [[nodiscard]] const std::vector<const std::string*>& names() const { return names_; }

  [[nodiscard]] Index value_count() const { return static_cast<Index>(values_.size()); }
  [[nodiscard]] const Value& value(Index index) const { return values_[index]; }
  [[nodiscard]] Index first_value(Index item) const { return items_[item].first_value; }
  [[nodiscard]] Index end_value(Index item) const { return item + 1 < size() ? first_value(item + 1) : value_count(); }
  [[nodiscard]] const events::Fingerprint& row(Index first, std::size_t number) const { return rows_[first + number]; }
  [[nodiscard]] std::uint32_t digest(Index value) const;  // of all its rows

  // The outputs that had last been written where the value lies, the latest first.
  [[nodiscard]] Index source(const Value& value, std::size_t number) const {
    return sources_[value.first_source + number];
  }
  [[nodiscard]] Index last_writer(Index value) const {
    return values_[value].source_count != 0 ? values_[source(values_[value], 0)].item : kNone;
  }

 private:
  struct Written {
    Index value = 0;
    std::uint32_t buffer = 0;
  };

  const Site& site_of(const model::ActionValues& action);
  Index intern(std::string name);
  void add_value(const model::ActionValues& action, const model::OperandValues& operand);
  void add_value(Form form, const model::Use* use, model::Address begin, model::Address end);

  // A standard deque's small blocks would scatter the model's short-lived objects over gigabytes.
  template <class T>
  using Column =
      boost::container::deque<T, void, boost::container::deque_options_t<boost::container::block_size<1 << 14>>>;

  Column<Item> items_;
  Column<Value> values_;
  Column<events::Fingerprint> rows_;
  Column<Index> sources_;
  std::deque<Launch> launches_;

  std::unordered_multimap<std::size_t, Site> sites_;
  std::unordered_set<Form, Form::Hash> forms_;
  std::unordered_map<std::string, Index> indices_;
  std::vector<const std::string*> names_;
  AddressMap<Written> written_;
  std::vector<std::uint32_t> buffers_;  // of the values of the item that is being added
  std::vector<Index> found_;
};

}  // namespace graphlint::analyzers
