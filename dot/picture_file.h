// Pictures on disk. A dump and a picture of it both end in .dot, so only a file with graphlint's mark is replaced.
#pragma once

#include "dot/render.h"
#include "trace/files.h"

namespace graphlint::dot {

// By the name's ending; "-" and devices take DOT. Throws for any other ending.
Format format_of(const trace::Path& path);

// True for a file that graphlint drew.
bool is_picture(const trace::Path& path);

// False for a file with content that graphlint did not draw.
bool may_replace(const trace::Path& path);

// Throws what write_picture would, before the work of drawing.
void require_drawable(const trace::Path& path);

// The marked content of a picture, in the format that its name asks for.
std::string picture_for(const Diagram& diagram, const trace::Path& path);

void write_picture(const Diagram& diagram, const trace::Path& path);

}  // namespace graphlint::dot
