// Two graphs in one picture: the second, with what the first had and it lacks.
#pragma once

#include <string>

#include "analyzers/compare/diff.h"
#include "dot/scene.h"

namespace graphlint::dot {

Scene scene_of(const analyzers::GraphDiff& diff, const std::string& title);

}  // namespace graphlint::dot
