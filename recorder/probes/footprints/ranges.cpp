#include "recorder/probes/footprints/ranges.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace graphlint::recorder::footprints {
namespace {

constexpr std::size_t kMostPieces = 1 << 22, kMostRangesOfAUse = 1 << 13, kMostRangesInAll = 1 << 18;

struct Piece {
  Word begin, end;
};

void add_piece(std::vector<Piece>& pieces, Piece piece) {
  if (pieces.empty() || piece.begin < pieces.back().begin || piece.begin > pieces.back().end)
    return pieces.push_back(piece);
  pieces.back().end = std::max(pieces.back().end, piece.end);
}

// In order and apart, although slots with items of different sizes overlap.
std::vector<Piece> pieces_of(std::span<const Slot> slots, bool& is_cut) {
  std::vector<Piece> pieces, joined;
  for (const Slot& slot : slots) {
    if (pieces.size() > kMostPieces) {
      is_cut = true;
      break;
    }
    const Key key = unpack_key(slot.key);
    for (Word items = slot.items; items != 0; items &= items + (items & -items)) {
      const auto first = static_cast<Word>(std::countr_zero(items));
      const Word end = first + static_cast<Word>(std::countr_one(items >> first));
      add_piece(pieces, {key.address + (first << key.log_item_bytes), key.address + (end << key.log_item_bytes)});
    }
  }
  std::ranges::sort(pieces, {}, &Piece::begin);
  for (const Piece& piece : pieces) add_piece(joined, piece);
  return joined;
}

// Any two are evenly spaced, so it takes three.
std::size_t count_evenly_spaced(std::span<const Piece> pieces) {
  std::size_t count = 1;
  while (count < pieces.size() && pieces[count].end - pieces[count].begin == pieces[0].end - pieces[0].begin &&
         pieces[count].begin - pieces[count - 1].begin == pieces[1].begin - pieces[0].begin)
    ++count;
  return count >= 3 ? count : 1;
}

}  // namespace

void add_ranges(std::span<Slot> slots, const FootprintsByGrid& footprints) {
  std::ranges::sort(slots, {}, &Slot::key);
  std::size_t room_in_all = kMostRangesInAll;
  bool has_strays = false;  // such as those of a kernel that another launched, which could be any of these
  while (!slots.empty()) {
    const Key key = unpack_key(slots.front().key);
    const auto end = std::ranges::partition_point(slots, [&key](const Slot& slot) {
      const Key other = unpack_key(slot.key);
      return other.grid == key.grid && other.use == key.use;
    });
    const std::span<const Slot> alike(slots.begin(), end);
    slots = slots.subspan(alike.size());
    const auto found = footprints.find(key.grid);
    has_strays |= found == footprints.end();
    if (found == footprints.end()) continue;

    events::KernelFootprint& footprint = *found->second;
    const std::vector<Piece> pieces = pieces_of(alike, footprint.is_cut);
    std::span rest(pieces);
    for (std::size_t room = std::min(kMostRangesOfAUse, room_in_all); !rest.empty() && room != 0;
         --room, --room_in_all) {
      const std::size_t count = count_evenly_spaced(rest);
      footprint.ranges.push_back({static_cast<events::MeasuredRange::Use>(key.use), rest[0].begin,
                                  rest[0].end - rest[0].begin, count, count > 1 ? rest[1].begin - rest[0].begin : 0});
      rest = rest.subspan(count);
    }
    footprint.is_cut |= !rest.empty();
  }
  for (const auto& [grid, footprint] : footprints) footprint->is_cut |= has_strays;
}

}  // namespace graphlint::recorder::footprints
