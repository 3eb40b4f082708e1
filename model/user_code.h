// Tells the user's code from that of the toolkit, the system and the frameworks.
#pragma once

#include <string>
#include <vector>

#include "model/call.h"

namespace graphlint::model {

// Glob patterns for source paths, in which * also matches '/'. They overrule the built-in judgement.
struct UserCode {
  std::vector<std::string> include, exclude;
};

Frame::Owner owner_of(const events::FrameDefined& frame, const UserCode& user_code);

// Fills in everything that follows from the frames.
Stack make_stack(std::vector<const Frame*> frames);

}  // namespace graphlint::model
