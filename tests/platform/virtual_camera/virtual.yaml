%YAML 1.1
---
"Virtual0":
  supported_formats:
    - {width: 2304, height: 1296, frame_rates: [10]}
    - {width: 576, height: 324, frame_rates: [10]}
  frames:
    path: /srv/camera/scene.jpg
  model: "Virtual camera"
