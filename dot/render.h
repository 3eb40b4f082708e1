// Turns a diagram into a file's content, through Graphviz's libraries.
#pragma once

#include <cstdint>
#include <string>

#include "dot/diagram.h"

namespace graphlint::dot {

enum class Format : std::uint8_t { kDot, kSvg, kPng };

// SVG needs only the plugins that are linked in. PNG needs an installed Graphviz and a font.
std::string render(const Diagram& diagram, Format format);

}  // namespace graphlint::dot
