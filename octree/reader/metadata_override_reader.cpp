#include "octree/reader/metadata_override_reader.h"

namespace cairn {
namespace {

class MetadataOverrideReader final : public PointReader {
public:
    MetadataOverrideReader(Description description, PointReaderPtr reader, std::string file_name,
                           std::function<void()> on_unavailable)
        : PointReader(std::move(description)),
          reader_(std::move(reader)),
          file_name_(std::move(file_name)),
          on_unavailable_(std::move(on_unavailable)) {}

    void read(std::size_t chunk_index, const RecordSink& sink) const override {
        try {
            reader_->read(chunk_index, sink);
        } catch (const Error& error) {
            if (on_unavailable_ && dynamic_cast<const UnavailableError*>(&error) != nullptr) on_unavailable_();
            throw_diagnostic(error.get_diagnostic().with_source(file_name_));
        }
    }

    void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                const RecordSink& sink) const override {
        reader_->sample(intervals, points_per_interval, sink);
    }

private:
    PointReaderPtr reader_;
    std::string file_name_;
    std::function<void()> on_unavailable_;
};

}  // namespace

PointReaderPtr override_metadata(PointReaderPtr reader, CloudInfo info, std::string file_name,
                                 std::function<void()> on_unavailable) {
    PointReader::Description description = reader->get_description();
    description.info = std::move(info);
    return std::make_shared<MetadataOverrideReader>(std::move(description), std::move(reader), std::move(file_name),
                                                    std::move(on_unavailable));
}

}  // namespace cairn
