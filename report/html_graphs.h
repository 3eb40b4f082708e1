// The page's graphs: their names, nodes and pictures, and where each finding shows in them.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "report/html_tables.h"
#include "report/report.h"

namespace graphlint::report {

struct PageGraphs {
  Json graphs, pictures;
  std::unordered_map<const analyzers::Finding*, Json> shown_in;  // a graph, its nodes and a picture
  std::vector<std::string> omissions;
};

PageGraphs page_graphs_of(const Report& report, PageTables& tables);

}  // namespace graphlint::report
