// One exchange plan for every kind of mesh: lists of array elements to send and to receive.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "common/base/communicator.h"
#include "common/device/pinned.h"

namespace tercet {

// What passes between this rank and one other. This side's `send` matches that side's `receive`,
// element by element. Values arrive as copies, never as sums: a mesh that adds them receives into
// spare elements, and adds in an order of its own that no partition changes.
struct HaloLink {
  int rank = 0;
  std::vector<Index> send;
  std::vector<Index> receive;
};

// From links by rank, which need not have their `rank` set.
inline std::vector<HaloLink> list_of(const std::map<int, HaloLink>& by_rank) {
  std::vector<HaloLink> links;
  links.reserve(by_rank.size());
  for (const auto& [rank, link] : by_rank) links.emplace_back(link).rank = rank;
  return links;
}

template <class Real>
class HaloExchangeOf {
 public:
  // Exchanges `field_count` arrays of one layout at a time, in one message per link, by the
  // device's route. All ranks must make their exchanges in the same order.
  HaloExchangeOf(Device& device, const Communicator& world, std::span<const HaloLink> links,
                 int field_count);

  // Packs on the device, and starts the values on their way. Work launched next overlaps their
  // travel, and may use any element that is not being received.
  void start(std::span<Buffer<Real>> fields);

  // Waits for the messages, but not for that work, and unpacks them on the device after it.
  void finish(std::span<Buffer<Real>> fields);

 private:
  // One direction of all links.
  struct Direction {
    Direction(Device& device, std::span<const HaloLink> links, std::vector<Index> HaloLink::* list,
              int field_count);

    Buffer<Index> elements;
    Buffer<Real> packed;
    Pinned<Real> staged;  // empty on the direct route
    std::vector<Transfers::Message> messages;
  };

  [[nodiscard]] bool is_idle() const {
    return outgoing_.messages.empty() && incoming_.messages.empty();
  }
  void post();

  Device& device_;
  int field_count_;
  Transfers transfers_;
  Direction outgoing_;
  Direction incoming_;
  std::unique_ptr<Event> packed_, ready_, arrived_;
};

using HaloExchange = HaloExchangeOf<double>;

}  // namespace tercet
