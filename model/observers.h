// How the parts of the model reach whoever watches it.
#pragma once

#include <utility>
#include <vector>

#include "model/observer.h"

namespace graphlint::model {

class Observers {
 public:
  void add(Observer& observer) {
    for (auto* list : {&all_, &of_allocations_, &of_work_, &of_waits_, &of_launches_}) list->push_back(&observer);
  }

  template <class... Parameters, class... Arguments>
  void notify(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
    for (Observer* observer : all_) (observer->*event)(arguments...);
  }

  void notify_allocation(const Allocation& made) { notify_interested(of_allocations_, &Observer::on_allocation, made); }
  void notify_work(const Work& work) { notify_interested(of_work_, &Observer::on_work, work); }
  void notify_wait(const Call& call) { notify_interested(of_waits_, &Observer::on_wait, call); }
  void notify_launch(const Launch& launch) { notify_interested(of_launches_, &Observer::on_launch, launch); }

 private:
  // For the events that come by the million: an observer that turns out not to override one is not called again.
  template <class Subject>
  static void notify_interested(std::vector<Observer*>& observers, void (Observer::*event)(const Subject&),
                                const Subject& subject) {
    bool is_any_indifferent = false;
    for (Observer* observer : observers) {
      (observer->*event)(subject);
      is_any_indifferent |= observer->is_indifferent_;
    }
    if (is_any_indifferent)
      std::erase_if(observers, [](Observer* observer) { return std::exchange(observer->is_indifferent_, false); });
  }

  std::vector<Observer*> all_, of_allocations_, of_work_, of_waits_, of_launches_;
};

}  // namespace graphlint::model
