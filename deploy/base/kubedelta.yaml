version: 1
# Without sources, only statuses are checked.
sources: []
#  - name: shop
#    repository:
#      url: https://git.example.com/shop.git
#      ref: main
#    kustomize: overlays/prod
