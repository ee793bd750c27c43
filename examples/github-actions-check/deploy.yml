name: Deploy

on:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

# One deploy at a time, and none is cancelled in the middle.
concurrency:
  group: deploy
  cancel-in-progress: false

defaults:
  run:
    shell: bash
    # Your Terraform root.
    working-directory: .

env:
  # Repository variables: where you keep your own build of tfmend, and its checksum.
  TFMEND_URL: ${{ vars.TFMEND_URL }}
  TFMEND_SHA256: ${{ vars.TFMEND_SHA256 }}

jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          # The wrapper adds its own output, and tfmend may have to run `terraform state pull`.
          terraform_wrapper: false

      - name: Install tfmend
        run: |
          bin=$RUNNER_TEMP/bin
          curl --fail --silent --show-error --location --create-dirs --output "$bin/tfmend" "${TFMEND_URL:?}"
          sha256sum --check <<<"${TFMEND_SHA256:?}  $bin/tfmend"
          chmod +x "$bin/tfmend"
          echo "$bin" >>"$GITHUB_PATH"

      # Sign in to your clouds here. tfmend uses the same credentials as Terraform.

      - run: terraform init -input=false

      - id: apply
        run: terraform apply -input=false -auto-approve

      - id: check
        name: Check that the cloud matches the config
        # After a failed apply too: some gaps fail it, and state records the new value all the same.
        if: ${{ !cancelled() && steps.apply.outcome != 'skipped' }}
        # Give it the -var and -var-file flags that Terraform got. A difference exits 2, and fails the job.
        run: tfmend plan --detailed-exitcode --markdown | tee "$RUNNER_TEMP/tfmend.md" >>"$GITHUB_STEP_SUMMARY"

      - id: comment
        name: Post the report on the pull request
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          number=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq 'map(select(.merged_at))[0].number // empty')
          # A direct push has no pull request.
          if [[ -n $number ]]; then
            gh pr comment "$number" --repo "$GITHUB_REPOSITORY" --body-file "$RUNNER_TEMP/tfmend.md"
          fi
