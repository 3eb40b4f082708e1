// The programs' side of overhead.py: they name their loops, then run one round of a loop whenever it is asked for.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

struct Loop {
  std::string name;
  std::function<double()> round;  // returns the microseconds that one step took
};

template <class Step>
double microseconds_each(int steps, Step step) {
  const auto start = std::chrono::steady_clock::now();
  for (int index = 0; index < steps; ++index) step();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / steps;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

inline void serve(const std::vector<Loop>& loops) {
  for (const Loop& loop : loops) std::cout << loop.name << ' ';
  std::cout << std::endl;
  for (std::size_t index = 0; std::cin >> index;) std::cout << loops.at(index).round() << std::endl;
}
