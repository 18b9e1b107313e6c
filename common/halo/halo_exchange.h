// One exchange plan for every kind of mesh: lists of array elements to send and to receive.
#pragma once

#include <span>
#include <vector>

#include "common/base/communicator.h"
#include "common/device/buffer.h"

namespace tercet {

// What passes between this rank and one other. This side's `send` matches that side's `receive`,
// element by element. Values arrive as copies, never as sums: a mesh that adds them receives into
// spare elements, and adds in an order of its own that no partition changes.
struct HaloLink {
  int rank = 0;
  std::vector<Index> send;
  std::vector<Index> receive;
};

class HaloExchange {
 public:
  // Exchanges `field_count` arrays of one layout at a time, in one message per link.
  HaloExchange(Device& device, const Communicator& world, std::span<const HaloLink> links,
               int field_count);

  // Packs on the device and posts the messages. Work launched next overlaps their transfer, and
  // may use any element that is not being received.
  void start(std::span<Buffer<double>> fields);

  // Waits for the messages and unpacks them on the device.
  void finish(std::span<Buffer<double>> fields);

 private:
  // One direction of all links. Messages are staged through the host.
  struct Direction {
    Direction(Device& device, std::span<const HaloLink> links, std::vector<Index> HaloLink::* list,
              int field_count);

    Buffer<Index> elements;
    Buffer<double> packed;
    std::vector<double> staged;
    std::vector<Communicator::Message> messages;
  };

  Device& device_;
  const Communicator& world_;
  int field_count_;
  Direction outgoing_;
  Direction incoming_;
};

}  // namespace tercet
