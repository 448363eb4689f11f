// OpenCV's resize, on the CPU.
#include <map>
#include <opencv2/imgproc.hpp>

#include "opvet/fixture.h"

namespace {

using opvet::plugin::decline_unless;

class Resize : public opvet::plugin::Fixture {
 public:
  static Description describe() {
    return {.name = "opencv", .version = cv::getVersionString(), .traits = "lower-ties"};
  }

  void setup(const Call& call) {
    decline_unless(call.is("SCALE"), "it has only SCALE");
    const Tensor input = call.input();
    const bool centred = call.word("sampling") == "centre";
    const int channels = input.nchw() ? 1 : input.channels();  // Planes are resized one by one.
    const std::map<std::string, int> depths{
        {"u8", CV_8U}, {"i8", CV_8S}, {"i16", CV_16S}, {"f16", CV_16F}, {"f32", CV_32F}};
    const int depth = depths.at(input.type());
    decline_unless(!call.flag("align_corners"), "it cannot align corners");
    decline_unless(channels <= CV_CN_MAX, "too many channels");
    type_ = CV_MAKETYPE(depth, channels);
    cv::setNumThreads(call.threads());

    method_ = centred ? cv::INTER_NEAREST_EXACT : cv::INTER_NEAREST;
    if (call.word("policy") == "nearest") return;
    decline_unless(depth != CV_8S && depth != CV_16F, "it does not interpolate this type");
    method_ = call.word("policy") == "area" ? cv::INTER_AREA : cv::INTER_LINEAR;
    decline_unless(method_ != cv::INTER_AREA || channels <= 4, "too many channels for an area");
    decline_unless(method_ != cv::INTER_LINEAR || (centred && call.word("border") != "constant"),
                   "it samples at centres and replicates the border");
  }

  void run(const Call& call) const {
    const Tensor input = call.input();
    for (int i = 0; i < input.batch() * (input.nchw() ? input.channels() : 1); ++i) {
      const cv::Mat target = image(call.output(), i);
      cv::resize(image(input, i), target, target.size(), 0, 0, method_);
    }
  }

 private:
  cv::Mat image(const Tensor& tensor, size_t i) const {
    const size_t bytes = size_t{1} * tensor.height() * tensor.width() * CV_ELEM_SIZE(type_);
    return {tensor.height(), tensor.width(), type_, tensor.data() + i * bytes};
  }

  int type_ = 0;
  int method_ = 0;
};

}  // namespace

OPVET_PLUGIN(Resize)
