#include "common/halo/halo_exchange.h"

#include "common/device/launch.h"
#include "modules/halo.h"

namespace tercet {

HaloExchange::Direction::Direction(Device& device, std::span<const HaloLink> links,
                                   std::vector<Index> HaloLink::* list, int field_count) {
  const auto fields = static_cast<std::size_t>(field_count);
  std::vector<Index> all;
  for (const HaloLink& link : links)
    all.insert(all.end(), (link.*list).begin(), (link.*list).end());
  elements = Buffer<Index>(device, all);
  packed = Buffer<double>(device, elements.size() * field_count);
  staged.resize(all.size() * fields);
  std::span<double> rest = staged;
  for (const HaloLink& link : links) {
    const std::size_t count = (link.*list).size() * fields;
    if (count > 0) messages.push_back({link.rank, rest.first(count)});
    rest = rest.subspan(count);
  }
}

HaloExchange::HaloExchange(Device& device, const Communicator& world,
                           std::span<const HaloLink> links, int field_count)
    : device_(device),
      world_(world),
      field_count_(field_count),
      outgoing_(device, links, &HaloLink::send, field_count),
      incoming_(device, links, &HaloLink::receive, field_count) {}

void HaloExchange::start(std::span<Buffer<double>> fields) {
  const Index count = outgoing_.elements.size();
  int field = 0;
  for (const Buffer<double>& values : fields) {
    launch<halo_pack>(device_, teams_sharing(device_, count), count, field++, field_count_,
                      outgoing_.elements, values, outgoing_.packed);
  }
  outgoing_.packed.read(outgoing_.staged);
  world_.start_transfers(incoming_.messages, outgoing_.messages);
}

void HaloExchange::finish(std::span<Buffer<double>> fields) {
  world_.finish_transfers();
  incoming_.packed.write(incoming_.staged);
  const Index count = incoming_.elements.size();
  int field = 0;
  for (Buffer<double>& values : fields) {
    launch<halo_unpack>(device_, teams_sharing(device_, count), count, field++, field_count_,
                        incoming_.elements, incoming_.packed, values);
  }
}

}  // namespace tercet
