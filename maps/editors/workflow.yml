# A GitHub Actions workflow for a repository with its maps in maps/ and Brushwork as the submodule
# brushwork/. Copy it to .github/workflows/maps.yml.
name: maps
on: [push, pull_request]
jobs:
  compile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: make -j4 -C brushwork
      - run: make -j4 -O -k -f brushwork/maps/editors/compile-maps.mk MAPS=maps TOOLS=brushwork/build/bin/
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: maps
          path: |
            maps/*.bsp
            maps/*.lit
            maps/*.png
            maps/*.json
            maps/*.log
