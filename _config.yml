title: Growing Neural Networks
author: The growlib authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**/.*"] # or the notebooks inside .venv are executed

execute:
  execute_notebooks: inline # numbers in the prose need it, and a cache would publish stale ones
  timeout: 600
  stderr_output: error # a warning in a cell fails the build

parse:
  myst_enable_extensions: [amsmath, dollarmath, colon_fence]

bibtex_bibfiles: [book/references.bib]

# With an address here, pages link to their source and to Colab, and chapters say how to install.
repository:
  url: ""
  branch: main

html:
  home_page_in_navbar: true
  favicon: book/_static/favicon.svg

latex:
  latex_documents:
    targetname: growing-neural-networks.tex

launch_buttons:
  binderhub_url: ""

sphinx:
  extra_extensions:
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
  local_extensions:
    chapter_outputs: book/_extensions
    playground: book/_extensions
    plain_markup: book/_extensions
    print_edition: book/_extensions
    repository_links: book/_extensions
    side_by_side: book/_extensions
    theme_repairs: book/_extensions
  config:
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_eval_name_regex: ".+" # lets {eval} take an expression
    nb_merge_streams: true
    nb_render_markdown_format: myst # a bound displays as Markdown with mathematics
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    # Widgets need a kernel, so a page shows an explorable's frames and loads no widget script.
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides:
      - [html, application/vnd.jupyter.widget-view+json, null]
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_typehints: none
    napoleon_attr_annotations: false # or it links to types that have no page
    napoleon_use_rtype: false # a result and its type share one line
    autodoc_member_order: bysource
    default_role: code
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_context: {default_mode: auto} # or the theme logs an error on a first visit
    html_scaled_image_link: false # a link would part a picture from its version for a phone
    jblatex_show_tocs: false
    jblatex_load_imgconverter: false # every picture is a PNG
    latex_additional_files: [book/_static/book.sty, book/_static/bbm.sty]
    latex_domain_indices: false
    latex_table_style: [booktabs]
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      figure_align: H
      fncychap: ""
      fontpkg: |
        \setmainfont{FreeSerif}
        \setsansfont{FreeSans}[Scale=MatchLowercase]
        \setmonofont{DejaVu Sans Mono}[Scale=0.8]
      preamble: \usepackage{book}
